"""The flat tree format, its two growers, prediction and contributions."""
