"""A bench on which a method is measured in under a minute."""
