"""The textures and surfaces that kernels take as arguments."""

from __future__ import annotations

from typing import TYPE_CHECKING

import gpuarray._providers as providers
from gpuarray.cuda import runtime
from gpuarray.cuda.texture._checks import instance
from gpuarray.cuda.texture._lifetimes import Handle, destroy_dropped
from gpuarray.cuda.texture._resources import ResourceDescriptor
from gpuarray.cuda.texture._sampling import TextureDescriptor

if TYPE_CHECKING:
    from collections.abc import Callable

    from gpuarray._core.array import ndarray

__all__ = ["SurfaceObject", "TextureObject"]


class _KernelArgument:
    def __init__(
        self, over: ResourceDescriptor, create: Callable[[], int], destroy: Callable[[int], None]
    ) -> None:
        destroy_dropped()
        with over._memory.device:
            self._handle = Handle(create(), destroy, over._memory)
        self._over = over
        self._argument = self._handle.value, (self._handle.token, over._memory)

    @property
    def ptr(self) -> int:
        """The handle, for other libraries. Give a kernel the object, so that its use is known."""
        return self._handle.value

    @property
    def ResDesc(self) -> ResourceDescriptor:
        """The memory that a kernel reaches through it."""
        return self._over

    def _as_kernel_argument(self) -> tuple[int, tuple[ndarray, ...]]:
        return self._argument


class TextureObject(_KernelArgument):
    """A kernel's `cudaTextureObject_t`, on the device of its resource, which it keeps alive.

    Freeing it waits for the streams that used it.
    """

    __module__ = "gpuarray.cuda.texture"

    def __init__(self, ResDesc: ResourceDescriptor, TexDesc: TextureDescriptor) -> None:
        resource = instance("ResDesc", ResDesc, ResourceDescriptor)._resource
        self._how = instance("TexDesc", TexDesc, TextureDescriptor)
        sampling, provider = TexDesc._sampling(resource), providers.textures
        super().__init__(
            ResDesc, lambda: provider.create_texture(resource, sampling), provider.destroy_texture
        )

    @property
    def TexDesc(self) -> TextureDescriptor:
        """How a fetch addresses, filters and converts the texels."""
        return self._how


class SurfaceObject(_KernelArgument):
    """A kernel's `cudaSurfaceObject_t`, through which it reads and writes a CUDA array.

    Freeing it waits for the streams that used it.
    """

    __module__ = "gpuarray.cuda.texture"

    def __init__(self, ResDesc: ResourceDescriptor) -> None:
        resource = instance("ResDesc", ResDesc, ResourceDescriptor)._resource
        array = ResDesc.cuArr if resource.kind == runtime.cudaResourceTypeArray else None
        if array is None or array.flags != runtime.cudaArraySurfaceLoadStore:
            raise ValueError(
                "A surface needs a resource of cudaResourceTypeArray, whose CUDAarray was made "
                "with flags=cudaArraySurfaceLoadStore"
            )
        provider = providers.textures
        super().__init__(
            ResDesc, lambda: provider.create_surface(resource), provider.destroy_surface
        )
