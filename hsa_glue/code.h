/* SPDX-License-Identifier: MIT */
/* Loaded code objects and their kernels. */
#pragma once

#include "hsa_glue/binding.h"

struct kh_kernel {
	struct kfdprof_hsa_kernel public; /* `name` is filled at the first dispatch */
	uint64_t object;		  /* the descriptor's address */
};

struct kh_code {
	struct kfdprof_hsa_code_object public; /* first; `id` is 0 until it is frozen */
	TAILQ_ENTRY(kh_code) link;
	hsa_loaded_code_object_t handle;
	atomic_uint references;	   /* the binding's, and one for each dispatch in flight */
	struct kh_kernel *kernels; /* by `object` */
	size_t kernel_count;
	size_t kernel_capacity;
};

/* Notes the executable's new code objects, while ROCr can still show us their files. */
int kh_code_track(struct kfdprof_hsa *hsa, hsa_executable_t executable,
		  struct kfdprof_error *error);
void kh_code_forget_all(struct kfdprof_hsa *hsa);

/* From now on @context hears of loads and unloads, beginning with what is loaded already. */
void kh_code_listen(struct kfdprof_hsa_context *context);
void kh_code_stop_listening(struct kfdprof_hsa_context *context);

/* Never NULL. The kernel is valid until kh_epoch advances, or for as long as it is held. */
const struct kfdprof_hsa_kernel *kh_kernel_find(struct kh_agent *agent, uint64_t kernel_object);
void kh_kernel_hold(const struct kfdprof_hsa_kernel *kernel);
void kh_kernel_drop(const struct kfdprof_hsa_kernel *kernel);

/* kernels.c */
int kh_kernels_read(struct kh_code *code, struct kfdprof_error *error);
const struct kfdprof_hsa_kernel *kh_kernels_search(struct kh_code *code, uint64_t kernel_object);
void kh_kernels_free(struct kh_code *code);
