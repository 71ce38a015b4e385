"""Apart from `promotion`, so that showing a command's help imports nothing slow."""

MARGIN = 0.02
MARGIN_HELP = "The loss of accuracy that the comparison must rule out. 0.02 is two points."
