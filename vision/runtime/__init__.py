"""The int8 CPU runtime: the torch modules, exported once and run by ONNX Runtime without torch."""
