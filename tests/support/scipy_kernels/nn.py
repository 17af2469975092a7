KERNELS = [
    ("nn/softmax.cuh", "nn::Rows<nn::Softmax<f16, false>, f16, 1024, 4, false, false>", 1024),
    ("nn/normalization.cuh", "nn::Rows<nn::Normalize<bf16, f32, true>, bf16, 64, 4, 1, 1>", 128),
    ("nn/normalization.cuh", "nn::Rows<nn::Normalize<f32, f32, true>, f32, 1024, 4, 1, 0>", 1024),
    ("nn/quantization.cuh", "nn::Rows<nn::Quantize<f64>, f64, 4, 1, false, true>", 128),
]
