"""Moves the arguments and results of NumPy's functions between the device and the host."""

import types

import numpy

import gpuarray
from gpuarray._core.array_likes import host_array
from upstream.evidence import SEEN
from upstream.namespace import DTYPE_CODES, numpy_original


def download(value):
    """`value` with NumPy's arrays and scalars for ours, inside containers too."""
    if isinstance(value, gpuarray.ndarray):
        SEEN.used_gpuarray = True
        host = gpuarray.ndarray.get(value, order="A")
        return host[()] if gpuarray.isscalar(value) else host
    if isinstance(value, (list, tuple)):
        items = [download(item) for item in value]
        if all(new is old for new, old in zip(items, value, strict=True)):
            return value
        return items if isinstance(value, list) else tuple(items)
    if type(value) is dict:
        return {key: download(item) for key, item in value.items()}
    original = numpy_original(type(value))
    if original is numpy.poly1d:
        return numpy.poly1d(download(value.coeffs), variable=value.variable)
    if original is numpy.flatiter:
        return download(value.copy())
    if hasattr(type(value), "__array__") and host_array(value) is None:
        return download(gpuarray.asarray(value))
    return value


def upload(value):
    """`value` with our arrays for those of NumPy's that the device can hold."""
    if type(value) is numpy.ndarray and value.dtype.char in DTYPE_CODES and value.dtype.isnative:
        return gpuarray.array(value)
    if type(value) in (list, tuple):
        return type(value)(map(upload, value))
    if isinstance(value, types.GeneratorType):
        return map(upload, value)
    return value


def on_the_host(function):
    """NumPy's `function`, taking and returning device arrays."""

    def call(*args, **kwargs):
        return upload(function(*download(args), **download(kwargs)))

    return call
