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
  int error = start_driver(), version = 0;
  PyEval_RestoreThread(state);
  int capabilities[max_devices];
  if (!error) {
    driver.cuDriverGetVersion(&version);
    for (int device = 0; device < driver.devices && !error; ++device) {
      ga_device_properties properties{};
      if (table.device_properties(device, &properties)) error = CUDA_ERROR_UNKNOWN;
      capabilities[device] = 10 * properties.major + properties.minor;
    }
  }
  PyObject* found = PyList_New(0);
  for (int device = 0; found && !error && device < driver.devices; ++device) {
    PyObject* capability = PyLong_FromLong(capabilities[device]);
    if (!capability || PyList_Append(found, capability) < 0) Py_CLEAR(found);
    Py_XDECREF(capability);
  }
  return Py_BuildValue("iNiN", error, PyUnicode_FromFormat("%s", error ? last_error() : ""),
                       version, found);
}

PyObject* capsule(PyObject*, PyObject*) {
  if (!driver.devices) return PyErr_Format(PyExc_RuntimeError, "the driver has not started");
  return PyCapsule_New(const_cast<ga_backend*>(&table), GA_BACKEND_CAPSULE, nullptr);
}

PyMethodDef methods[] = {
    {"abi", abi, METH_NOARGS, "The version of the table's layout."},
    {"start", start, METH_NOARGS,
     "Start the driver: (error, message, CUDA version, each device's compute capability)."},
    {"table", capsule, METH_NOARGS, "The table's capsule, once the driver has started."},
    {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_table", "The CUDA back end.", 0, methods, {}, {}, {}, {}};

}  // namespace
}  // namespace ga::cuda

PyMODINIT_FUNC PyInit__table() { return PyModuleDef_Init(&ga::cuda::definition); }
