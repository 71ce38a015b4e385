"""Critics label the steps of a solution and correct the first wrong one."""
