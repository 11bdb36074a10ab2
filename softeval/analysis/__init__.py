"""What works on top of any measure."""
