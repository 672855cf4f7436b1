/* SPDX-License-Identifier: MIT */
/* What a machine is made of. Plain data without pointers, as it lives in shared memory. */
#pragma once

#include <limits.h>

#include "common/util.h"

#define FK_MAX_CPUS 16
#define FK_MAX_CARDS 64
#define FK_MAX_GPUS 256
#define FK_MAX_NODES 512 /* numbers, as a capture may have gaps */
#define FK_MAX_XCCS 8
#define FK_MAX_SES 8
#define FK_MAX_SAS 2
#define FK_NAME_SIZE 48

#define FK_GC(major, minor, revision) ((major) << 16 | (minor) << 8 | (revision))

struct fk_chip {
	char product[FK_NAME_SIZE];
	uint32_t target; /* gfx_target_version: 90402 is gfx942 */
	uint32_t gc;	 /* the graphics core's IP version, by which the kernel tells chips apart */
	uint32_t device_id, vf_device_id, pci_revision, pci_class;
	uint32_t family, external_revision;
	uint32_t se_per_xcc, sa_per_se;
	uint32_t cu_per_sa; /* physical slots */
	uint32_t simd_per_cu, wave_size, waves_per_simd;
	uint32_t lds_kb, gws, scratch_slots;
	uint32_t sdma_engines, sdma_xgmi_engines, sdma_queues, cp_queues; /* of the whole card */
	uint32_t clock_mhz, memory_mhz, memory_width, vram_mb;
	uint32_t l1_kb, scalar_cache_kb, instruction_cache_kb, gl1_kb, l2_kb, l3_kb;
	uint32_t capability, capability2, debug_prop;
	uint32_t mec_firmware, sdma_firmware, sos_firmware;
	uint32_t host_trap_min, stochastic_min; /* PC sampling intervals; 0 without the method */
	bool integrated, xgmi, clock_hold;
};

/* Bit n of a word is physical CU n. */
typedef uint32_t fk_xcc_cus[FK_MAX_SES][FK_MAX_SAS];

enum fk_access {
	FK_PRESENT,
	FK_MISSING,
	FK_DENIED,
};

/* A physical device. */
struct fk_card {
	struct fk_chip chip;
	uint32_t xcc_count;
	uint32_t cu_pattern[FK_MAX_XCCS * FK_MAX_SES * FK_MAX_SAS]; /* repeated over the arrays */
	uint32_t cu_pattern_length;
	uint32_t partition_mode; /* enum fk_partition_mode */
	uint32_t pci_domain, pci_location;
	bool pci_fixed; /* else the address follows from the card's position */
	bool virtual_function;
	uint32_t ptl;	       /* enum fk_ptl_setting */
	uint32_t perf_level;   /* enum fk_perf_level, at boot */
	uint32_t render_nodes; /* enum fk_access */
	/* Worked out from the above. */
	uint32_t first_gpu, gpu_count;
	uint32_t cu_count;
	uint32_t render_minor;
	uint32_t cpu; /* the nearest CPU node */
	uint64_t unique_id, hive_id;
	fk_xcc_cus active_cus[FK_MAX_XCCS];
};

/* A KFD node that is a card, or one partition of it. */
struct fk_gpu {
	uint32_t index; /* in fk_machine.gpus */
	uint32_t node, gpu_id, render_minor;
	uint32_t card, partition;
	uint32_t first_xcc, xcc_count;
	uint32_t cu_count; /* as the kernel has it: the card's, split evenly */
	uint32_t sdma_engines, sdma_xgmi_engines;
	uint32_t cwsr_size, ctl_stack_size; /* per XCC; what CREATE_QUEUE holds a queue to */
	uint64_t vram_size;
	struct fk_chip chip;
	fk_xcc_cus active_cus[FK_MAX_XCCS]; /* from the node's first XCC */
};

enum fk_partition_mode {
	FK_UNPARTITIONED, /* the chip has no such modes */
	FK_SPX,
	FK_DPX,
	FK_TPX,
	FK_QPX,
	FK_CPX,
};

enum fk_ptl_setting {
	FK_PTL_ABSENT,
	FK_PTL_OFF, /* amdgpu.ptl=0 */
	FK_PTL_ON,
	FK_PTL_NEVER, /* amdgpu.ptl=2 */
};

enum fk_perf_level {
	FK_LEVEL_AUTO,
	FK_LEVEL_LOW,
	FK_LEVEL_HIGH,
	FK_LEVEL_MANUAL,
	FK_LEVEL_DETERMINISM,
	FK_LEVEL_STANDARD, /* the stable power states, in the order of the DRM interface */
	FK_LEVEL_MIN_SCLK,
	FK_LEVEL_MIN_MCLK,
	FK_LEVEL_PEAK,
};

enum fk_interface {
	FK_NO_DRIVER,
	FK_MAINLINE,
	FK_DKMS,
	FK_WSL,
};

enum fk_query_0x25 {
	FK_QUERY_NONE,
	FK_QUERY_CU_BITMAP,
	FK_QUERY_CWSR,
	FK_QUERY_GL2,
};

struct fk_driver {
	char name[FK_NAME_SIZE];
	char module_version[FK_NAME_SIZE];
	uint32_t interface; /* enum fk_interface */
	uint32_t kfd_minor, drm_minor;
	uint32_t last_ioctl; /* of the range that starts at 0x01 */
	uint32_t profiler_ioctl, profiler_version;
	uint32_t pcs_version; /* major << 16 | minor */
	uint32_t query_0x25;  /* enum fk_query_0x25 */
	uint32_t late_release_ms;
	bool unknown_is_einval;
	bool ptl_support;
	bool ptl_op;
	bool ptl_op_checks_hardware;
	bool zero_padding;
	bool deadlock;
	bool spm_exclusive;
	bool gfx1250_pairs_cus; /* SET_CU_MASK wrongly applies the WGP rule there */
	bool shows_capability2;
	bool partition_unique_ids;
	bool hardware_scheduler;
};

/* How the processes of the run stand towards the machine. None of it shows in the file tree. */
struct fk_host {
	uint32_t kfd_node; /* enum fk_access */
	bool privileged;
	bool user_namespace;
	bool debugger;
	bool resetting;
	bool hidden[FK_MAX_NODES]; /* by node: denied by the device cgroup */
};

struct fk_machine {
	char name[FK_NAME_SIZE];
	char capture[PATH_MAX]; /* the folder that stands in for a generated topology, if any */
	uint64_t capture_hash;
	struct fk_host host;
	struct fk_driver driver;
	uint32_t cpu_count, card_count, gpu_count;
	struct fk_card cards[FK_MAX_CARDS];
	struct fk_gpu gpus[FK_MAX_GPUS];
};

/* Whether the machine has /dev/kfd and a topology. */
static inline bool fk_has_kfd(const struct fk_machine *machine)
{
	return machine->driver.interface == FK_MAINLINE || machine->driver.interface == FK_DKMS;
}

static inline bool fk_has_ptl(const struct fk_machine *machine, const struct fk_card *card)
{
	return machine->driver.ptl_support && card->ptl != FK_PTL_ABSENT;
}

static inline uint32_t fk_device_id(const struct fk_card *card)
{
	return card->virtual_function && card->chip.vf_device_id ? card->chip.vf_device_id
								 : card->chip.device_id;
}
