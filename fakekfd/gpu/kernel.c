// SPDX-License-Identifier: MIT
/* Each GPU's cache of the kernels that it has been given, by the address of their descriptor. */
#include <inttypes.h>
#include <search.h>

#include "fakekfd/gpu/kernel.h"

#define DESCRIPTOR_ALIGNMENT 64
#define PROPERTY_WAVE32 BIT(10)
#define LONGEST_UNSIZED_CODE 4096

static int compare_kernels(const void *left, const void *right)
{
	uint64_t a = ((const struct fk_kernel *)left)->descriptor_address;
	uint64_t b = ((const struct fk_kernel *)right)->descriptor_address;

	return (a > b) - (a < b);
}

void fk_kernel_put(struct fk_loaded_kernel *kernel)
{
	if (!--kernel->references)
		free(kernel);
}

static void put_node(void *kernel)
{
	fk_kernel_put(kernel);
}

void fk_kernels_forget(struct fk_device *device)
{
	tdestroy(device->kernels, put_node);
}

static bool memory_holds(const struct fk_gpu *gpu, uint64_t address, const void *bytes, size_t size)
{
	const void *memory = fk_gpu_memory(gpu, address, size);

	return !size || (memory && !memcmp(memory, bytes, size));
}

/* Runtimes load one code object over another without the driver hearing of it. */
static bool is_current(struct fk_loaded_kernel *loaded, const struct fk_device *device,
		       const uint32_t *descriptor)
{
	const struct fk_kernel *kernel = &loaded->kernel;
	size_t name_length;

	if (memcmp(kernel->descriptor, descriptor, sizeof(kernel->descriptor)) != 0)
		return false;
	if (loaded->checked_epoch == device->code_epoch)
		return true;
	loaded->checked_epoch = device->code_epoch;
	name_length = strlen(kernel->name);
	return memory_holds(device->gpu, kernel->entry_address, kernel->code, kernel->code_size) &&
	       memory_holds(device->gpu, loaded->name_address, kernel->name, name_length) &&
	       (!name_length || memory_holds(device->gpu, loaded->name_address + name_length, ".kd",
					     sizeof(".kd")));
}

/* The code and the name are copied, to outlast a program that frees them too early. */
static struct fk_loaded_kernel *load(struct fk_queue *queue, uint64_t address,
				     const uint32_t *descriptor)
{
	static uint64_t serial;
	struct fk_device *device = queue->device;
	uint64_t entry = address + fk_qword(&descriptor[FK_DESCRIPTOR_ENTRY_OFFSET]);
	struct fk_span code = fk_span_at(device, entry, LONGEST_UNSIZED_CODE);
	struct fk_loaded_kernel *loaded;
	struct fk_symbol symbol;
	char *copy;

	if (!code.size) {
		fk_queue_fault(queue, entry, false);
		return NULL;
	}
	if (!fk_find_kernel_symbol(device, address, entry, &symbol))
		symbol = (struct fk_symbol){ .name = "" };
	code.size = MIN(code.size, symbol.code_size ?: LONGEST_UNSIZED_CODE);
	loaded = calloc(1, sizeof(*loaded) + code.size + symbol.name_length + 1);
	if (!loaded)
		fk_fatal("out of memory");
	copy = (char *)(loaded + 1);
	loaded->kernel = (struct fk_kernel){
		.serial = ++serial,
		.name = memcpy(copy + code.size, symbol.name, symbol.name_length),
		.descriptor_address = address,
		.entry_address = entry,
		.code = memcpy(copy, code.host, code.size),
		.code_size = code.size,
		.wave_size = descriptor[FK_DESCRIPTOR_PROPERTIES] & PROPERTY_WAVE32 ? 32 : 64,
	};
	memcpy(loaded->kernel.descriptor, descriptor, sizeof(loaded->kernel.descriptor));
	loaded->built_in = symbol.name_length ? fk_hip_kernel(&loaded->kernel)
					      : fk_rocr_kernel(&loaded->kernel);
	loaded->kernel.built_in = loaded->built_in;
	loaded->name_address = symbol.name_address;
	loaded->checked_epoch = device->code_epoch;
	loaded->references = 1;
	return loaded;
}

struct fk_loaded_kernel *fk_kernel_get(struct fk_queue *queue, uint64_t address)
{
	struct fk_device *device = queue->device;
	struct fk_kernel key = { .descriptor_address = address };
	struct fk_loaded_kernel **node, *loaded;
	const uint32_t *descriptor;

	if (!address || address % DESCRIPTOR_ALIGNMENT) {
		fk_queue_error(queue, KFD_EXCEPTION_CODE, "%#" PRIx64 " is no kernel object",
			       address);
		return NULL;
	}
	descriptor = fk_queue_readable(queue, address, sizeof(key.descriptor));
	if (!descriptor)
		return NULL;
	node = tfind(&key, &device->kernels, compare_kernels);
	if (unlikely(!node || !is_current(*node, device, descriptor))) {
		loaded = load(queue, address, descriptor);
		if (!loaded)
			return NULL;
		if (node)
			fk_kernel_put(*node);
		else
			node = tsearch(loaded, &device->kernels, compare_kernels);
		if (!node)
			fk_fatal("out of memory");
		*node = loaded;
	}
	(*node)->references++;
	return *node;
}
