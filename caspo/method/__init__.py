"""The method as pure logic: no torch and no I/O."""
