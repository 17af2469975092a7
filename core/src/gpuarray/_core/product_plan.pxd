from libc.stdint cimport int64_t

from gpuarray._core.plans cimport Arguments, Axis, Layout


cdef extern from "plan_product.h" namespace "plan" nogil:
    enum:
        single "plan::single"
        strip "plan::strip"
        square "plan::square"
        tiled "plan::tiled"
        library "plan::library"

    cppclass ProductPlan:
        const int max_batch_rank
        const int64_t most_outputs
        Layout batch
        char* a
        char* b
        char* c
        int64_t m, n, k
        int64_t a_row, a_inner, b_inner, b_column, c_row, c_column
        int size
        bint boolean, integer, half, complex, conjugates, swapped
        int64_t outputs, parts
        const Axis& batch_axis(int d)
        void simplify()
        int choose(int64_t launch_cost)
        void cut_direct(int rows, int columns)
        void cut_tiled(int side)
        ProductPlan halve()
        int64_t bytes_of_totals()
        ProductPlan divert(char* totals)
        void pack_tiled(Arguments&)
        void pack_direct(Arguments&)
