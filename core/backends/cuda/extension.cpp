// The extension module `_table` of a toolkit wheel. It keeps to Python's limited API.
#include <Python.h>

#include "driver.h"
#include "last_error.h"
#include "table.h"

namespace ga::cuda {
namespace {

PyObject* abi(PyObject*, PyObject*) { return PyLong_FromLong(GA_BACKEND_ABI); }

PyObject* start(PyObject*, PyObject*) {
  PyThreadState* state = PyEval_SaveThread();
  const int error = start_driver();
  PyEval_RestoreThread(state);
  return PyUnicode_FromFormat("%s", error ? last_error() : "");
}

PyObject* capsule(PyObject*, PyObject*) {
  if (!driver.devices) return PyErr_Format(PyExc_RuntimeError, "the driver has not started");
  return PyCapsule_New(const_cast<ga_backend*>(&table), GA_BACKEND_CAPSULE, nullptr);
}

PyMethodDef methods[] = {
    {"abi", abi, METH_NOARGS, "The version of the table's layout."},
    {"start", start, METH_NOARGS, "Start the driver. Returns why that failed, or an empty string."},
    {"table", capsule, METH_NOARGS, "The table's capsule, once the driver has started."},
    {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_table", "The CUDA back end.", 0, methods, {}, {}, {}, {}};

}  // namespace
}  // namespace ga::cuda

PyMODINIT_FUNC PyInit__table() { return PyModuleDef_Init(&ga::cuda::definition); }
