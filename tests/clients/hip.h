/* SPDX-License-Identifier: MIT */
/* The little of HIP's C interface that is used here: its runtime is packaged without headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum hip_direction {
	HIP_TO_DEVICE = 1,
	HIP_TO_HOST,
	HIP_ON_DEVICE,
};

#define HIP_WAIT_EQUAL 1
#define HIP_ATTACH_GLOBAL 1

const char *hipGetErrorString(int error);
int hipGetDeviceCount(int *count);
int hipSetDevice(int device);
int hipDeviceSynchronize(void);
int hipMalloc(void **memory, size_t size);
int hipFree(void *memory);
int hipMallocAsync(void **memory, size_t size, void *stream);
int hipFreeAsync(void *memory, void *stream);
int hipMallocManaged(void **memory, size_t size, unsigned int flags);
int hipHostMalloc(void **memory, size_t size, unsigned int flags);
int hipHostFree(void *memory);
int hipMemcpy(void *to, const void *from, size_t size, enum hip_direction direction);
int hipMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
		size_t height, enum hip_direction direction);
int hipMemset(void *to, int value, size_t size);
int hipMemsetD32(void *to, int value, size_t count);
int hipMemset2D(void *to, size_t pitch, int value, size_t width, size_t height);
int hipStreamCreate(void **stream);
int hipStreamDestroy(void *stream);
int hipStreamSynchronize(void *stream);
int hipStreamWriteValue32(void *stream, void *word, uint32_t value, unsigned int flags);
int hipStreamWaitValue32(void *stream, void *word, uint32_t value, unsigned int flags,
			 uint32_t mask);
int hipEventCreate(void **event);
int hipEventDestroy(void *event);
int hipEventRecord(void *event, void *stream);
int hipEventElapsedTime(float *ms, void *start, void *stop);
int hipModuleLoadData(void **module, const void *image);
int hipModuleUnload(void *module);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned int groups_x, unsigned int groups_y,
			  unsigned int groups_z, unsigned int size_x, unsigned int size_y,
			  unsigned int size_z, unsigned int lds_bytes, void *stream,
			  void **arguments, void **extra);

/* hipDeviceProp_t as of HIP 6.0. */
struct hip_properties {
	char before[1160];
	char target[256]; /* with features, as in "gfx942:sramecc+:xnack-" */
	uint64_t after[7];
};
int hipGetDevicePropertiesR0600(struct hip_properties *properties, int device);
