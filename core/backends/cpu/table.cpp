// The extension module gpuarray._backends._cpu_table.
#include <Python.h>

#include <new>
#include <string>

#include "devices.h"
#include "entries.h"
#include "fault.h"
#include "graphs.h"
#include "grid.h"
#include "last_error.h"
#include "platform/machine.h"

namespace ga::cpu {
namespace {

template <auto entry, class... Arguments>
int on_device(int device, Arguments... arguments) {
  if (has_faulted()) return report_fault();
  if (const int count = devices; device < 0 || device >= count) {
    return fail(GA_FAILED, "there is no device %d: the CPU presents %d", device, count);
  }
  try {
    return entry(device, arguments...);
  } catch (const std::bad_alloc&) {
    return fail(GA_OUT_OF_MEMORY, "the process is out of memory");
  }
}

// The heap may be damaged after a fault, and destructors have nobody to tell.
template <auto entry, class Handle>
int release(int device, Handle handle) {
  return has_faulted() ? GA_OK : on_device<entry>(device, handle);
}

int device_count(int* count) {
  *count = devices;
  return has_faulted() ? report_fault() : GA_OK;
}

template <unsigned warp_size>
int device_properties(int, ga_device_properties* properties) {
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "%s", processor_name().c_str());
  std::snprintf(properties->target, sizeof properties->target, "host");
  properties->warp_size = warp_size;
  properties->processors = usable_cores();
  properties->shared_memory_per_block = usual_shared_bytes;
  properties->total_memory = memory_of_a_device();
  properties->launch_cost = 4096;
  return GA_OK;
}

int device_synchronize(int) { return GA_OK; }

template <unsigned warp_size>
int launch(int device, ga_function function, const ga_launch* launch, ga_stream stream) {
  if (int status = stream_check(device, stream)) return status;
  if (int status = function_check(device, function)) return status;
  Function* const kernel = reinterpret_cast<Function*>(function);
  if (!is_captured(stream)) return run_grid(*kernel, *launch, warp_size);
  const std::string arguments(static_cast<const char*>(launch->arguments), launch->argument_bytes);
  return capture(stream, [kernel, arguments, plan = *launch] {
    ga_launch again = plan;
    again.arguments = arguments.data();
    return run_grid(*kernel, again, warp_size);
  });
}

int run(int, void (*action)(void*), void* data) {
  action(data);
  return GA_OK;
}

template <unsigned warp_size>
constexpr ga_backend fill_table() {
  ga_backend table{};
  table.abi = GA_BACKEND_ABI;
  table.last_error = last_error;
  table.device_count = device_count;
  table.device_properties = on_device<device_properties<warp_size>>;
  table.device_synchronize = on_device<device_synchronize>;
  table.memory_info = on_device<memory_info>;
  table.memory_allocate = on_device<memory_allocate>;
  table.memory_free = release<memory_free>;
  table.pinned_allocate = on_device<pinned_allocate>;
  table.pinned_free = release<pinned_free>;
  table.is_pinned = on_device<is_pinned>;
  table.copy_to_device = on_device<copy_to_device>;
  table.copy_to_host = on_device<copy_to_host>;
  table.copy_on_device = on_device<copy_on_device>;
  table.fill_bytes = on_device<fill_bytes>;
  table.stream_create = on_device<stream_create>;
  table.stream_destroy = release<stream_destroy>;
  table.stream_synchronize = on_device<stream_check>;
  table.stream_query = on_device<stream_check>;
  table.stream_wait_event = on_device<stream_wait_event>;
  table.event_create = on_device<event_create>;
  table.event_destroy = release<event_destroy>;
  table.event_record = on_device<event_record>;
  table.event_synchronize = on_device<event_check>;
  table.event_query = on_device<event_check>;
  table.event_elapsed = on_device<event_elapsed>;
  table.module_open = on_device<module_open>;
  table.module_load = on_device<module_load>;
  table.module_function = on_device<module_function>;
  table.module_global = on_device<module_global>;
  table.function_attribute = on_device<function_attribute>;
  table.function_set_attribute = on_device<function_set_attribute>;
  table.function_parameter = on_device<function_parameter>;
  table.launch = on_device<launch<warp_size>>;
  table.capture_begin = on_device<capture_begin>;
  table.capture_end = on_device<capture_end>;
  table.graph_launch = on_device<graph_launch>;
  table.graph_destroy = release<graph_destroy>;
  table.run_on_device = on_device<run>;
  return table;
}

ga_backend narrow = fill_table<32>(), wide = fill_table<64>();

PyObject* table(PyObject*, PyObject* argument) {
  const long warp_size = PyLong_AsLong(argument);
  if (warp_size == -1 && PyErr_Occurred()) return nullptr;
  if (warp_size != 32 && warp_size != 64) {
    return PyErr_Format(PyExc_ValueError, "a warp is 32 or 64 threads wide, not %ld", warp_size);
  }
  return PyCapsule_New(warp_size == 32 ? &narrow : &wide, GA_BACKEND_CAPSULE, nullptr);
}

PyObject* present(PyObject*, PyObject* argument) {
  const long count = PyLong_AsLong(argument);
  if (count == -1 && PyErr_Occurred()) return nullptr;
  if (count < 1 || count > most_devices) {
    return PyErr_Format(PyExc_ValueError, "the CPU can present 1 to %d devices, not %ld",
                        most_devices, count);
  }
  devices = count;
  Py_RETURN_NONE;
}

PyObject* owner_of(PyObject*, PyObject* argument) {
  const void* address = PyLong_AsVoidPtr(argument);
  if (!address && PyErr_Occurred()) return nullptr;
  int device;
  bool pinned;
  if (!find_allocation(address, &device, &pinned)) Py_RETURN_NONE;
  return Py_BuildValue("iO", device, pinned ? Py_True : Py_False);
}

PyObject* abi(PyObject*, PyObject*) { return PyLong_FromLong(GA_BACKEND_ABI); }

PyMethodDef methods[] = {{"abi", abi, METH_NOARGS, "The version of the table's layout."},
                         {"table", table, METH_O, "The table's capsule, for a warp width."},
                         {"present", present, METH_O, "Set the number of devices."},
                         {"owner_of", owner_of, METH_O, "An address's (device, pinned), or None."},
                         {}};
PyModuleDef definition = {
    PyModuleDef_HEAD_INIT, "_cpu_table", "The CPU back end.", 0, methods, {}, {}, {}, {}};

}  // namespace
}  // namespace ga::cpu

PyMODINIT_FUNC PyInit__cpu_table() { return PyModuleDef_Init(&ga::cpu::definition); }
