// SPDX-License-Identifier: MIT
/* An ordinary HIP program. */
#include "tests/clients/app.h"
#include "tests/clients/hip.h"

#define ROOM ((size_t)5 << 20)

#define check(call) check_error(call, #call)

static void check_error(int error, const char *call)
{
	if (error)
		errx(1, "%s: %s", call, hipGetErrorString(error));
}

/* Two buffers on the GPU, and on the host what the second should hold. */
struct buffers {
	unsigned char *first, *second, *sent, *expected;
};

static void compare(const char *what, const struct buffers *at, size_t size)
{
	auto_free unsigned char *received = app_alloc(size);

	check(hipMemcpy(received, at->second, size, HIP_TO_HOST));
	app_compare(what, received, at->expected, size);
}

static void copy_and_fill(const struct buffers *at, size_t size, size_t offset)
{
	app_scribble(at->sent, size, offset);
	check(hipMemcpy(at->first, at->sent, size, HIP_TO_DEVICE));
	check(hipMemcpy(at->second + offset, at->first, size, HIP_ON_DEVICE));
	memcpy(at->expected + offset, at->sent, size);
	compare("a copy", at, size + 64);
	check(hipMemset(at->second + offset, 0x5a, size));
	memset(at->expected + offset, 0x5a, size);
	check(hipMemsetD32(at->second + 8, 0x04030201, size / 8));
	for (size_t i = 0; i < size / 8 * 4; i++)
		at->expected[8 + i] = i % 4 + 1;
	compare("a fill", at, size + 64);
}

static void rectangles(const struct buffers *at, size_t width, size_t offset)
{
	const size_t from_pitch = 256, to_pitch = 512, height = 9, size = 8192;

	app_scribble(at->sent, size, width);
	check(hipMemcpy(at->first, at->sent, size, HIP_TO_DEVICE));
	check(hipMemcpy2D(at->second + offset, to_pitch, at->first, from_pitch, width, height,
			  HIP_ON_DEVICE));
	for (size_t y = 0; y < height; y++)
		memcpy(at->expected + offset + y * to_pitch, at->sent + y * from_pitch, width);
	compare("a 2D copy", at, size);
	check(hipMemset2D(at->second + offset, from_pitch, 0x77, width, height));
	for (size_t y = 0; y < height; y++)
		memset(at->expected + offset + y * from_pitch, 0x77, width);
	compare("a 2D fill", at, size);
}

static void stream_operations(void *stream)
{
	uint32_t *words;

	check(hipHostMalloc((void **)&words, 2 * sizeof(*words), 0));
	words[0] = words[1] = 0;
	check(hipStreamWaitValue32(stream, &words[0], 7, HIP_WAIT_EQUAL, 0xf));
	check(hipStreamWriteValue32(stream, &words[1], 42, 0));
	usleep(1000);
	if (__atomic_load_n(&words[1], __ATOMIC_ACQUIRE))
		errx(1, "a stream did not wait");
	__atomic_store_n(&words[0], 0x17, __ATOMIC_RELEASE);
	check(hipStreamSynchronize(stream));
	app_compare("a stream write", &words[1], &(uint32_t){ 42 }, sizeof(*words));
	check(hipHostFree(words));
}

static void pooled_and_managed_memory(void *stream)
{
	void *pooled, *managed;

	check(hipMallocAsync(&pooled, 4, stream));
	check(hipMallocManaged(&managed, 4, HIP_ATTACH_GLOBAL));
	check(hipStreamSynchronize(stream));
	check(hipMemset(pooled, 'x', 4));
	check(hipMemcpy(managed, pooled, 4, HIP_ON_DEVICE));
	check(hipDeviceSynchronize());
	app_compare("a copy from a pool to managed memory", managed, "xxxx", 4);
	check(hipFreeAsync(pooled, stream));
	check(hipFree(managed));
}

static void check_copies(void *stream)
{
	auto_free unsigned char *sent = app_alloc(ROOM);
	auto_free unsigned char *expected = app_alloc(ROOM);
	struct buffers at = { .sent = sent, .expected = expected };

	check(hipMalloc((void **)&at.first, ROOM));
	check(hipMalloc((void **)&at.second, ROOM));
	check(hipMemset(at.second, 0, ROOM));
	copy_and_fill(&at, 64, 0);
	copy_and_fill(&at, 4099, 3);
	/* With many GPUs the largest would only take time. */
	if (app.gpus <= 2)
		copy_and_fill(&at, ROOM - 1000, 16);
	rectangles(&at, 128, 0);
	rectangles(&at, 100, 4);
	rectangles(&at, 33, 1);
	stream_operations(stream);
	pooled_and_managed_memory(stream);
	check(hipFree(at.first));
	check(hipFree(at.second));
}

static void *load_module(unsigned int gpu, void *functions[])
{
	struct hip_properties properties;
	auto_free char *code = NULL;
	void *module;
	size_t size;

	check(hipGetDevicePropertiesR0600(&properties, (int)gpu));
	*strchrnul(properties.target, ':') = '\0';
	code = app_read_code(properties.target, &size);
	check(hipModuleLoadData(&module, code));
	for (unsigned int i = 0; i < app.kernel_count; i++)
		check(hipModuleGetFunction(&functions[i], module, app.kernels[i]));
	return module;
}

static void launch_all(void *functions[], void *stream, float *data, void *events[2])
{
	uint32_t items = app.workgroups * APP_GROUP_SIZE;
	struct kernel_arguments values = { data, data + items, 2, items };
	void *arguments[] = { &values.y, &values.x, &values.a, &values.n };

	for (unsigned long i = 0; i < app.dispatches; i++) {
		if (i + 1 == app.dispatches)
			check(hipEventRecord(events[0], stream));
		check(hipModuleLaunchKernel(functions[i % app.kernel_count], app.workgroups, 1, 1,
					    APP_GROUP_SIZE, 1, 1, 0, stream, arguments, NULL));
	}
	check(hipEventRecord(events[1], stream));
}

static void work(unsigned int gpu)
{
	void *functions[APP_MAX_KERNELS], *module, *stream, *data, *events[2];
	float ms;

	check(hipSetDevice((int)gpu));
	check(hipStreamCreate(&stream));
	check(hipEventCreate(&events[0]));
	check(hipEventCreate(&events[1]));
	check(hipMalloc(&data, 2 * sizeof(float) * APP_GROUP_SIZE * app.workgroups));
	module = load_module(gpu, functions);
	if (app.copies)
		check_copies(stream);
	launch_all(functions, stream, data, events);
	app_maybe_fork();
	if (app.abandons)
		return;
	check(hipStreamSynchronize(stream));
	if (app.times && app.dispatches) {
		check(hipEventElapsedTime(&ms, events[0], events[1]));
		printf("last dispatch: %.0f us\n", ms * 1000);
	}
	check(hipEventDestroy(events[0]));
	check(hipEventDestroy(events[1]));
	check(hipModuleUnload(module));
	check(hipFree(data));
	check(hipStreamDestroy(stream));
}

/* HIP never shuts ROCr down. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
	return "leak:libhsa-runtime64\nleak:libamdhip64\nleak:libamd_comgr\n";
}

const char *__lsan_default_options(void);
const char *__lsan_default_options(void)
{
	return "print_suppressions=0";
}

int main(int argc, char **argv)
{
	int count;

	app_parse(argc, argv, "Run some kernels through HIP.");
	check(hipGetDeviceCount(&count));
	app_choose_gpus(count);
	app_run(work);
	return 0;
}
