// SPDX-License-Identifier: MIT
/* Kernels for tests and the demo. All take the same arguments, and workgroups of 256. */

#define GROUP_SIZE 256
#define ARGUMENTS global float *y, global const float *x, float a, unsigned int n
#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void

#define local_id() __builtin_amdgcn_workitem_id_x()
#define global_id() (__builtin_amdgcn_workgroup_id_x() * GROUP_SIZE + local_id())

static inline void sync_group(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL empty(ARGUMENTS)
{
}

/* Loads, a wait and a store. */
KERNEL saxpy(ARGUMENTS)
{
	unsigned int i = global_id();

	if (i < n)
		y[i] += a * x[i];
}

/* A loop of arithmetic. */
KERNEL iterate(ARGUMENTS)
{
	float value = x[global_id()];

#pragma nounroll
	for (unsigned int i = 0; i < n; i++)
		value = a * value * (1.0f - value);
	y[global_id()] = value;
}

/* A loop that waits for memory. */
KERNEL gather(ARGUMENTS)
{
	unsigned int at = global_id();
	float sum = 0;

#pragma nounroll
	for (unsigned int i = 0; i < n; i += GROUP_SIZE) {
		at = (at * 33 + 1) & (n - 1);
		sum += a * x[at];
	}
	y[global_id()] = sum;
}

/* LDS and barriers. */
KERNEL reduce(ARGUMENTS)
{
	local float partial[GROUP_SIZE];

	partial[local_id()] = global_id() < n ? x[global_id()] : 0;
#pragma nounroll
	for (unsigned int width = GROUP_SIZE / 2; width; width /= 2) {
		sync_group();
		if (local_id() < width)
			partial[local_id()] += partial[local_id() + width];
	}
	if (!local_id())
		y[__builtin_amdgcn_workgroup_id_x()] = partial[0];
}

/* Named as a HIP compiler would name scale(float*, float const*, float, unsigned int). */
KERNEL _Z5scalePfPKffj(ARGUMENTS)
{
	if (global_id() < n)
		y[global_id()] = a * x[global_id()];
}
