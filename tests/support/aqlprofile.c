// SPDX-License-Identifier: MIT
#include "tests/support/aqlprofile.h"

#include <dlfcn.h>

#define LIBRARY "libhsa-amd-aqlprofile64.so.1"

struct agent_info {
	const char *name;
	uint32_t xccs, ses, cus, sas_per_se, pci_domain, pci_location;
};

struct request {
	uint64_t agent;
	const struct amd_event *events;
	uint32_t count;
};

typedef int allocate_fn(void **memory, uint64_t size, uint32_t flags, void *context);
typedef void release_fn(void *memory, void *context);
typedef int copy_fn(void *to, const void *from, size_t size, void *context);
typedef int value_fn(struct amd_event event, uint64_t slot, uint64_t value, void *context);

static struct {
	int (*register_agent)(uint64_t *agent, const struct agent_info *info, int version);
	int (*create)(uint64_t *handle, void *packets, struct request request,
		      allocate_fn *allocate, release_fn *release, copy_fn *copy, void *context);
	void (*destroy)(uint64_t handle);
	int (*iterate)(uint64_t handle, value_fn *each, void *context);
} amd;

bool have_aqlprofile(void)
{
	void *library = dlopen(LIBRARY, RTLD_NOW) ?: dlopen("/opt/rocm/lib/" LIBRARY, RTLD_NOW);

	if (!library)
		return false;
	amd.register_agent = dlsym(library, "aqlprofile_register_agent_info");
	amd.create = dlsym(library, "aqlprofile_pmc_create_packets");
	amd.destroy = dlsym(library, "aqlprofile_pmc_delete_packets");
	amd.iterate = dlsym(library, "aqlprofile_pmc_iterate_data");
	return amd.register_agent && amd.create && amd.destroy && amd.iterate;
}

static uint32_t block_number(const char *name)
{
	static const char *const names[] = {
		"CPC", "CPF", "GDS", "GRBM",	    [5] = "SPI", "SQ",	 [10] = "TA", "TCA",
		"TCC", "TCP", "TD",  [26] = "GL1A", "GL1C",	 "GL2A", "GL2C",
	};

	for (uint32_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i] && !strcmp(names[i], name))
			return i;
	fail_msg("no number for block %s", name);
	return 0;
}

void amd_profile_init(struct amd_profile *profile, const struct kfdprof_gpu *gpu,
		      const struct kfdprof_event *events, const struct built_program *ours)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	/* aqlprofile remembers register bases by PCI address, so each target needs its own. */
	const struct agent_info agent = { text_of("%s", info->target_name),
					  info->xcc_count,
					  info->xcc_count * info->se_per_xcc,
					  info->cu_count,
					  info->sa_per_se,
					  .pci_domain = info->target };

	assert_int_equal(amd.register_agent(&profile->agent, &agent, 2), 0);
	for (size_t i = 0; i < ours->info->slot_count; i++) {
		struct kfdprof_slot slot = slot_of(ours, i);
		const struct kfdprof_event *event = &events[slot.event];
		struct amd_event next = { slot.coords.index[KFDPROF_DIM_INSTANCE], event->event,
					  event->accumulate, block_number(event->block) };

		if (slot.coords.index[KFDPROF_DIM_XCC])
			break;
		assert_in_range(profile->event_count, 0, ARRAY_SIZE(profile->events) - 1);
		if (!i ||
		    memcmp(&next, &profile->events[profile->event_count - 1], sizeof(next)) != 0)
			profile->events[profile->event_count++] = next;
	}
}

static int allocate(void **memory, uint64_t size, uint32_t flags unused_arg, void *context)
{
	struct amd_profile *profile = context;

	*memory = profile->allocate(profile->context, size);
	return 0;
}

static void keep(void *memory unused_arg, void *context unused_arg)
{
}

static int copy(void *to, const void *from, size_t size, void *context unused_arg)
{
	memcpy(to, from, size);
	return 0;
}

void amd_profile_build(struct amd_profile *profile)
{
	struct request request = { profile->agent, profile->events, profile->event_count };

	assert_int_equal(amd.create(&profile->handle, &profile->packets, request, allocate, keep,
				    copy, profile),
			 0);
}

void amd_profile_delete(struct amd_profile *profile)
{
	amd.destroy(profile->handle);
}

struct sum {
	const struct kfdprof_event *event;
	uint64_t total;
};

static int add_value(struct amd_event event, uint64_t slot unused_arg, uint64_t value,
		     void *context)
{
	struct sum *sum = context;

	if (event.event == sum->event->event && event.accumulate == sum->event->accumulate &&
	    event.block == block_number(sum->event->block))
		sum->total += value;
	return 0;
}

uint64_t amd_profile_total(const struct amd_profile *profile, const struct kfdprof_event *event)
{
	struct sum sum = { .event = event };

	assert_int_equal(amd.iterate(profile->handle, add_value, &sum), 0);
	return sum.total;
}

struct kfdprof_stream amd_stream(const uint32_t packet[16])
{
	uint64_t address = packet[2] | (uint64_t)packet[3] << 32;

	// NOLINTNEXTLINE(performance-no-int-to-ptr): its memory has one address for host and GPU
	return (struct kfdprof_stream){ (void *)address, address, bit_field(packet[4], 19, 0) };
}
