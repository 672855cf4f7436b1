/* SPDX-License-Identifier: MIT */
/* What a context is told. These records belong to the library and grow at the end. */
#ifndef KFDPROF_HSA_DISPATCH_H
#define KFDPROF_HSA_DISPATCH_H

#include <kfdprof/hsa.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A code object on one GPU. Valid until its unloading has been reported. */
struct kfdprof_hsa_code_object {
	uint64_t id; /* from 1; never reused in a process */
	const struct kfdprof_hsa_agent *agent;
	uint64_t executable; /* hsa_executable_t */
	uint64_t load_base;
	uint64_t load_size;
	int64_t load_delta; /* a loaded address less its ELF address */
	const char *uri;    /* "file://..." or "memory://..." */
	const void *image;  /* the ELF file; NULL under KFDPROF_HSA_NO_CODE_IMAGES */
	size_t image_size;
};

/** A kernel. Valid as long as its code object, and as any dispatch that points to it. */
struct kfdprof_hsa_kernel {
	uint64_t id; /* from 1; never reused. 0 if no tracked code object has the kernel. */
	const struct kfdprof_hsa_code_object *code_object; /* NULL if id is 0 */
	const char *symbol;				   /* without ".kd"; "unknown" if id is 0 */
	const char *name;				   /* demangled */
	uint64_t entry;					   /* address of the first instruction */
	uint32_t kernarg_size;
	uint32_t vgpr_count; /* registers as allocated, accumulation registers apart */
	uint32_t accum_vgpr_count;
	uint32_t sgpr_count;
	uint32_t wave_size;
};

enum kfdprof_hsa_dispatch_flag {
	KFDPROF_HSA_DISPATCH_EXTENDED = 1 << 0, /* came as gfx1250's extended packet */
	KFDPROF_HSA_DISPATCH_SERIALIZED = 1 << 1,
	/* Serialization timed out and another kernel ran beside it, so collected data is mixed. */
	KFDPROF_HSA_DISPATCH_OVERLAPPED = 1 << 2,
	/* Its queue was destroyed before it finished: there are no times and no data. */
	KFDPROF_HSA_DISPATCH_ABANDONED = 1 << 3,
};

/** A dispatch. Valid during the callback that gets it. */
struct kfdprof_hsa_dispatch {
	uint64_t id; /* from 1, over all GPUs that have a running context, wanted or not */
	const struct kfdprof_hsa_agent *agent;
	const struct kfdprof_hsa_kernel *kernel; /* never NULL */
	uint64_t queue_id;			 /* from 1, in order of creation */
	uint64_t packet_index;			 /* in the queue as the application sees it */
	uint64_t kernel_object;
	uint64_t kernarg_address;
	uint64_t grid[3]; /* in work-items */
	uint32_t workgroup[3];
	uint32_t cluster[3];	       /* in workgroups; all 1 for an ordinary packet */
	uint32_t group_segment_size;   /* LDS bytes per workgroup */
	uint32_t private_segment_size; /* scratch bytes per work-item */
	uint32_t thread_id;	       /* of the thread that submitted it */
	uint32_t flags;		       /* enum kfdprof_hsa_dispatch_flag */
	/* On completion: nanoseconds of HSA's system clock. */
	uint64_t start_ns;
	uint64_t end_ns;
};

#ifdef __cplusplus
}
#endif
#endif
