from caspo.cli.app import main

main()
