// SPDX-License-Identifier: MIT
/* The kernels of one code object, from ROCr's symbols and the descriptors that they point to. */
#include <kfdprof/code.h>

#include "hsa_glue/code.h"
#include "hsa_glue/descriptor.h"

#define symbol_info(symbol, attribute, value)                                                 \
	(!rocr.hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_##attribute, \
					      value))

static _Atomic uint64_t last_kernel_id;

static char *read_name(hsa_executable_symbol_t symbol)
{
	uint32_t length = 0;
	char *name;

	if (!symbol_info(symbol, NAME_LENGTH, &length))
		return NULL;
	name = calloc(length + 1UL, 1);
	if (name && symbol_info(symbol, NAME, name)) {
		length = strlen(name);
		if (length > 3 && !strcmp(name + length - 3, ".kd"))
			name[length - 3] = '\0';
	}
	return name;
}

/* The GPU's copy may be out of the host's reach, but the loader keeps one of its own. */
static void read_descriptor(struct kh_kernel *kernel, uint32_t target)
{
	const struct kh_descriptor *descriptor;
	const void *copy = NULL;

	if (rocr.loader.hsa_ven_amd_loader_query_host_address((void *)kernel->object, &copy))
		return;
	descriptor = copy;
	kernel->public.entry = kernel->object + descriptor->entry_offset;
	kernel->public.kernarg_size = descriptor->kernarg_size;
	kh_descriptor_resources(descriptor, target, &kernel->public);
}

static hsa_status_t add_kernel(hsa_executable_t executable unused_arg,
			       hsa_executable_symbol_t symbol, void *data)
{
	struct kh_code *code = data;
	struct kh_kernel kernel = { .public.code_object = &code->public };
	hsa_symbol_kind_t kind;

	if (!symbol_info(symbol, TYPE, &kind) || kind != HSA_SYMBOL_KIND_KERNEL ||
	    !symbol_info(symbol, KERNEL_OBJECT, &kernel.object) ||
	    kernel.object - code->public.load_base >= code->public.load_size)
		return HSA_STATUS_SUCCESS;
	if (array_reserve(code->kernels, code->kernel_capacity, code->kernel_count + 1) ||
	    !(kernel.public.symbol = read_name(symbol)))
		return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
	code->kernels[code->kernel_count++] = kernel;
	return HSA_STATUS_SUCCESS;
}

static int compare_kernels(const void *left, const void *right)
{
	const struct kh_kernel *a = left, *b = right;

	return (a->object > b->object) - (a->object < b->object);
}

int kh_kernels_read(struct kh_code *code, struct kfdprof_error *error)
{
	int err = rocr_call(error, hsa_executable_iterate_symbols,
			    (hsa_executable_t){ code->public.executable }, add_kernel, code);

	if (err || !code->kernel_count)
		return err;
	qsort(code->kernels, code->kernel_count, sizeof(*code->kernels), compare_kernels);
	/* Only now: the loader holds its lock while it lists symbols. */
	for (size_t i = 0; i < code->kernel_count; i++) {
		code->kernels[i].public.id = ++last_kernel_id;
		read_descriptor(&code->kernels[i], kh_agent(code->public.agent)->target);
	}
	return 0;
}

const struct kfdprof_hsa_kernel *kh_kernels_search(struct kh_code *code, uint64_t kernel_object)
{
	const struct kh_kernel key = { .object = kernel_object };
	struct kh_kernel *kernel;

	if (!code->kernel_count)
		return NULL;
	kernel = bsearch(&key, code->kernels, code->kernel_count, sizeof(key), compare_kernels);
	if (!kernel)
		return NULL;
	/* Libraries load thousands of kernels and run a few. */
	if (!kernel->public.name)
		kernel->public.name =
			kfdprof_demangle(kernel->public.symbol) ?: kernel->public.symbol;
	return &kernel->public;
}

void kh_kernels_free(struct kh_code *code)
{
	for (size_t i = 0; i < code->kernel_count; i++) {
		const struct kfdprof_hsa_kernel *kernel = &code->kernels[i].public;

		if (kernel->name != kernel->symbol)
			free((void *)kernel->name);
		free((void *)kernel->symbol);
	}
	free(code->kernels);
}
