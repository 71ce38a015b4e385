"""Tree packing, the loss and the trainers."""
