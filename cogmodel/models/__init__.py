"""The models in torch. They are the definition that the CPU kernels are tested against."""
