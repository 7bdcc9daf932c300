"""The functions that `fer` exports. The commands call them too."""
