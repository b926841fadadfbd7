"""The Quarto site of any study."""
