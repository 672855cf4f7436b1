/* SPDX-License-Identifier: MIT */
/* The driver's inner interfaces. Functions that return int give 0 or a negative errno. */
#pragma once

#include "fakekfd/run/run.h"

/* What belongs to this process alone. */
struct fk_self {
	pid_t pid;
	_Atomic(struct fk_process *) process; /* NULL until it opens /dev/kfd */
	atomic_uint id;			      /* that process's */
	atomic_uint boots;		      /* the boot that the parts know of */
};
extern struct fk_self fk_self;

/* Joins or starts the run at the first call. NULL if that failed or is still going on. */
struct fk_run *fk_find_run(void);

/* The same, but ends the process where there can be no run. */
struct fk_run *fk_require_run(void);

extern const struct fk_part *const fk_parts[2];

#define fk_tell_parts(hook, ...)                             \
	for (size_t i_ = 0; i_ < ARRAY_SIZE(fk_parts); i_++) \
		if (fk_parts[i_]->hook)                      \
	fk_parts[i_]->hook(__VA_ARGS__)

static inline const struct fk_card *fk_card_of(const struct fk_gpu *gpu)
{
	return &fk_run->machine.cards[gpu->card];
}

static inline struct fk_card_state *fk_card_state(const struct fk_gpu *gpu)
{
	return &fk_run->state.cards[gpu->card];
}

static inline struct fk_gpu_state *fk_gpu_state(const struct fk_gpu *gpu)
{
	return &fk_run->state.gpus[gpu->index];
}

/* From profiler version 2 of mainline, the lock or a hold keeps the counter clock running. */
static inline bool fk_has_clock_holds(void)
{
	const struct fk_driver *driver = &fk_run->machine.driver;

	return driver->interface == FK_MAINLINE && driver->profiler_version >= 2;
}

static inline bool fk_can_hold_clock(const struct fk_gpu *gpu)
{
	return fk_has_clock_holds() && gpu->chip.clock_hold && !fk_card_of(gpu)->virtual_function;
}

#define for_each_partition(gpu, card)                                               \
	for (const struct fk_gpu *(gpu) = &fk_run->machine.gpus[(card)->first_gpu]; \
	     (gpu) < &fk_run->machine.gpus[(card)->first_gpu + (card)->gpu_count]; (gpu)++)

/* boot.c */
int fk_boot(const struct fk_machine *machine, struct kfdprof_error *error);
int fk_change_machine(const char *settings, struct kfdprof_error *error); /* locked */
void fk_follow_boot(void);
void fk_reset_card(const struct fk_gpu *gpu);

static inline void fk_catch_up(void)
{
	if (unlikely(fk_self.boots != fk_run->boots))
		fk_follow_boot();
}

/* process.c. Taking the lock also catches up with deaths and with writes to sysfs. */
void fk_lock(void);
void fk_lock_and_reap(void); /* leaves the writes waiting */
void fk_unlock(void);
int fk_open_process(void);
void fk_set_up_process(struct fk_process *process);	/* locked */
uint32_t fk_processes_on(uint32_t card);		/* locked */
const struct fk_process *fk_process_by_id(uint32_t id); /* locked */

/* lifetime.c: references to an id that the real kernel drops for us, however a process ends. */
int fk_hold_by_descriptor(int fd, uint32_t id);
void *fk_hold_by_mapping(uint32_t id); /* NULL and errno on failure */
void fk_drop_mapping(void *mapping);
bool fk_still_held(uint32_t id);

/* devices.c: opens return a descriptor or a negative errno. */
int fk_open_kfd(int flags);
int fk_open_drm(struct fk_mark mark, int flags);
int fk_open_dxg(int flags);
bool fk_device_denied(struct fk_mark mark);
const struct fk_gpu *fk_gpu_by_minor(uint32_t render_minor);

/* ioctl.c */
int fk_kfd_ioctl(int fd, uint32_t opener, uint32_t request, void *user_args);
int fk_drm_ioctl(int fd, uint32_t request, void *user_args);

/* Whether @matches says yes to the name of any call. */
bool fk_any_call_name(bool (*matches)(const char *name, const void *context), const void *context);

/* Names the call after the operation @index of its request, if it has one. */
void fk_name_operation(struct fk_call *call, const char *const *operations, uint32_t index);

extern const struct fk_ioctl fk_profiler_ioctl, fk_pc_sample_ioctl, fk_spm_ioctl;
extern const struct fk_ioctl fk_drm_ioctls[], fk_drm_info_ioctl, fk_drm_context_ioctl;

/* profiler.c; locked */
struct kfd_pmc_args;
int fk_pmc(struct fk_process *process, const struct fk_gpu *gpu, const struct kfd_pmc_args *args);
void fk_release_profiler(struct fk_process *process);

/* ptl.c; locked */
#define FK_PTL_FIRMWARE_CALL "ptl_firmware"
int fk_hold_ptl(struct fk_process *process, const struct fk_gpu *gpu, bool hold);
int fk_switch_ptl(uint32_t card);
void fk_boot_ptl(uint32_t card);

/* sampling.c */
void fk_describe_sampling(struct fk_call *call, const struct kfd_pcs_args *args);
int fk_pc_sample(struct fk_call *call, struct kfd_pcs_args *args);
void fk_release_samplers(struct fk_process *process); /* locked */

/* context.c */
void fk_reap_contexts(void); /* locked */
void fk_render_closed(uint32_t open_id);

/* attributes.c */
#define FK_ATTRIBUTE_SIZE 64
void fk_show_attribute(uint32_t index, char text[FK_ATTRIBUTE_SIZE]);
int fk_open_attribute_inbox(uint32_t index, int flags);
int fk_store_attribute(uint32_t index, const char *text, size_t size);
int fk_deliver_attribute(uint32_t index);
void fk_deliver_attributes(void); /* locked */

/* areas.c */
void fk_clear_areas(uint32_t gpu_index);
