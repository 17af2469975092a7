// An affine map of a float32 image through the texture unit. It is compiled as a raw kernel is,
// since the portability layer has no textures. gpuarray/scipy/ndimage/_textures.py launches it.
#pragma once

struct TextureMap {
  double rows[3][3], before[3], offsets[3];
  long long lengths[3], extents[3];
  float constant;
  int linear;
  int bounded;  // whether all that is outside the image is the constant, with no blending
  int unused;
};

// An image of two axes is one of three whose first has length 1.
template <int Rank>
__device__ void resample_texture(cudaTextureObject_t image, float* target, const TextureMap& map) {
  const long long index = (long long)blockIdx.x * blockDim.x + threadIdx.x;
  const long long row = index / map.extents[2], plane = Rank == 3 ? row / map.extents[1] : 0;
  if (row >= map.extents[0] * map.extents[1]) return;
  const long long position[3] = {plane, row - plane * map.extents[1], index - row * map.extents[2]};
  float point[3];
  bool outside = false;
  for (int d = 3 - Rank; d < 3; ++d) {
    double x = map.offsets[d];
    for (int k = 3 - Rank; k < 3; ++k) x += (position[k] + map.before[k]) * map.rows[d][k];
    outside |= !(x >= 0 && x <= map.lengths[d] - 1);
    point[d] = (float)((map.linear ? x : floor(x + 0.5)) + 0.5);
  }
  if (outside && map.bounded) target[index] = map.constant;
  else if (Rank == 2) target[index] = tex2D<float>(image, point[2], point[1]);
  else target[index] = tex3D<float>(image, point[2], point[1], point[0]);
}

extern "C" __global__ void resample_texture_2d(cudaTextureObject_t image, float* target,
                                               TextureMap map) {
  resample_texture<2>(image, target, map);
}

extern "C" __global__ void resample_texture_3d(cudaTextureObject_t image, float* target,
                                               TextureMap map) {
  resample_texture<3>(image, target, map);
}
