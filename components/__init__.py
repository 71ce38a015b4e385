"""KFP container components. `tasks` has one for each stage, and `placement` fits it to an installation."""
