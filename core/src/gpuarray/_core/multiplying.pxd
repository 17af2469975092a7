from gpuarray._core.strided cimport Strided


# `product` for two plain arrays of one dtype that have the axes it needs, and otherwise None.
# `rows` and `columns` may be None, for "if it has two axes or more".
cdef Strided plain_product(object a, object b, object rows, object columns, bint conjugates)
