"""Activation functions, softmax and bias."""
