/* SPDX-License-Identifier: MIT */
/* ROCr's entry points, looked up in the copy that the process has loaded. */
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_loader.h>

#include "common/api.h"
#include "hsa_glue/service.h"

/* What ROCr added after 5.2, whose headers are the oldest that we build with. */
enum {
	KH_AGENT_INFO_GPU_ID = 0xa112,
	KH_AGENT_INFO_NEAREST_CPU = 0xa113,
	KH_QUEUE_INFO_DOORBELL = 1,
	KH_POOL_EXECUTABLE = 1 << 2,
};

#define KH_ROCR_CALLS(X)                          \
	X(hsa_init)                               \
	X(hsa_shut_down)                          \
	X(hsa_system_get_info)                    \
	X(hsa_system_get_major_extension_table)   \
	X(hsa_iterate_agents)                     \
	X(hsa_agent_get_info)                     \
	X(hsa_queue_create)                       \
	X(hsa_queue_destroy)                      \
	X(hsa_queue_add_write_index_relaxed)      \
	X(hsa_signal_destroy)                     \
	X(hsa_signal_load_scacquire)              \
	X(hsa_signal_store_screlease)             \
	X(hsa_signal_subtract_screlease)          \
	X(hsa_signal_wait_scacquire)              \
	X(hsa_executable_iterate_symbols)         \
	X(hsa_executable_symbol_get_info)         \
	X(hsa_amd_signal_create)                  \
	X(hsa_amd_agent_iterate_memory_pools)     \
	X(hsa_amd_memory_pool_get_info)           \
	X(hsa_amd_memory_pool_allocate)           \
	X(hsa_amd_memory_pool_free)               \
	X(hsa_amd_agents_allow_access)            \
	X(hsa_amd_profiling_set_profiler_enabled) \
	X(hsa_amd_profiling_get_dispatch_time)

struct kh_rocr {
	void *library;
#define KH_DECLARE_CALL(name) __typeof__(name) *(name);
	KH_ROCR_CALLS(KH_DECLARE_CALL)
	/* NULL before ROCr 6.2, which is also the first to have intercept markers. */
	hsa_status_t (*hsa_amd_queue_get_info)(hsa_queue_t *queue, int attribute, void *value);
	/* Set by kh_rocr_query(). */
	hsa_ven_amd_loader_1_01_pfn_t loader;
	uint64_t ticks_per_second;
};

/* Once found, ROCr is never unloaded, so this stays valid. */
extern struct kh_rocr rocr;

/* @inside is an address in the ROCr to use, or NULL. The caller holds the binding's lock. */
int kh_rocr_find(const void *inside, bool may_load, struct kfdprof_error *error);

/* Asks what only a running ROCr answers. */
int kh_rocr_query(struct kfdprof_error *error);

bool kh_rocr_running(void);
bool kh_rocr_owns(const void *address);
uint64_t kh_ticks_to_ns(uint64_t ticks);

/* Sleeps until @signal is at most @value, or for about @timeout_ms. Returns whether it is. */
bool kh_signal_wait(hsa_signal_t signal, hsa_signal_value_t value, uint32_t timeout_ms);

/* Evaluates to 0, or to a negative errno with @error filled. */
#define rocr_call(error, name, ...)                                   \
	({                                                            \
		hsa_status_t status_ = rocr.name(__VA_ARGS__);        \
		status_ ? kh_rocr_failure(error, #name, status_) : 0; \
	})
