"""KFP container components. Each names its image by role; `placement` fits it to an installation."""
