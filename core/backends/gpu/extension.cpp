// The extension module `_table` of a toolkit wheel. It keeps to Python's limited API.
#include <Python.h>

#include "driver.h"
#include "last_error.h"
#include "table.h"

namespace ga::gpu {
namespace {

PyObject* abi(PyObject*, PyObject*) { return PyLong_FromLong(GA_BACKEND_ABI); }

PyObject* start(PyObject*, PyObject* library) {
  PyObject* encoded;
  if (!PyUnicode_FSConverter(library, &encoded)) return nullptr;
  const char* path = PyBytes_AsString(encoded);
  PyThreadState* state = PyEval_SaveThread();
  const int status = start_driver(path);
  PyEval_RestoreThread(state);
  Py_DECREF(encoded);
  return PyUnicode_FromFormat("%s", status ? last_error() : "");
}

PyObject* capsule(PyObject*, PyObject*) {
  if (!driver.devices) return PyErr_Format(PyExc_RuntimeError, "the driver has not started");
  return PyCapsule_New(const_cast<ga_backend*>(&table), GA_BACKEND_CAPSULE, nullptr);
}

PyMethodDef methods[] = {
    {"abi", abi, METH_NOARGS, "The version of the table's layout."},
    {"start", start, METH_O, "Start the driver in a library. Returns any error as text."},
    {"table", capsule, METH_NOARGS, "The table's capsule, once the driver has started."},
    {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_table", "The " GA_VENDOR " back end.", 0, methods, {}, {}, {}, {}};

}  // namespace
}  // namespace ga::gpu

PyMODINIT_FUNC PyInit__table() { return PyModuleDef_Init(&ga::gpu::definition); }
