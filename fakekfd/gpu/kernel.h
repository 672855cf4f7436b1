/* SPDX-License-Identifier: MIT */
/* Kernels: finding them in GPU memory, and what stands in for running them. */
#pragma once

#include "fakekfd/gpu/queue.h"

/* Dwords of a kernel descriptor. */
enum {
	FK_DESCRIPTOR_ARGUMENT_BYTES = 2,
	FK_DESCRIPTOR_ENTRY_OFFSET = 4,
	FK_DESCRIPTOR_PROPERTIES = 14,
};

/* One of a runtime's own kernels. */
struct fk_built_in {
	const char *name;
	size_t argument_bytes;
	enum fk_step (*run)(struct fk_queue *queue, const void *arguments); /* NULL if we cannot */
};

/* What the test or the environment has asked of a kernel. */
struct fk_script {
	uint64_t version;
	bool has_duration;
	uint64_t duration_ns;
	fakekfd_kernel_body *body;
	void *context;
};

struct fk_loaded_kernel {
	struct fk_kernel kernel;
	const struct fk_built_in *built_in;
	struct fk_script script;
	uint64_t name_address;
	uint64_t checked_epoch;
	unsigned int references;
};

/* The kernel whose descriptor is at @address. NULL if there is none, and the queue has halted. */
struct fk_loaded_kernel *fk_kernel_get(struct fk_queue *queue, uint64_t address);
void fk_kernel_put(struct fk_loaded_kernel *kernel);
void fk_kernels_forget(struct fk_device *device);

/* Where a code object in GPU memory says a kernel is. */
struct fk_symbol {
	uint64_t name_address;
	size_t name_length; /* without ".kd" */
	const char *name;
	uint64_t code_size; /* 0 if unknown */
};
bool fk_find_kernel_symbol(struct fk_device *device, uint64_t descriptor, uint64_t entry,
			   struct fk_symbol *symbol);

/* NULL unless it is that runtime's own. HIP's have names, and ROCr's have none. */
const struct fk_built_in *fk_hip_kernel(const struct fk_kernel *kernel);
const struct fk_built_in *fk_rocr_kernel(const struct fk_kernel *kernel);

/* Brings @script up to date for the kernel @name. */
void fk_script_refresh(struct fk_script *script, const char *name);

/* Runs a body on a thread of its own. NULL without resources. */
struct fk_body_run *fk_body_start(const struct fk_script *script,
				  const struct fk_dispatch *dispatch, struct fk_span arguments);
bool fk_body_has_returned(const struct fk_body_run *run);

/* Lets go of a run, finished or not. After a fork its thread does not exist. */
void fk_body_release(struct fk_body_run *run, bool forked);
