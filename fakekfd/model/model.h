/* SPDX-License-Identifier: MIT */
/* From options, files and captures to a struct fk_machine. */
#pragma once

#include <kfdprof/fakekfd.h>

#include "common/api.h"
#include "fakekfd/machine.h"

#define FK_VENDOR_ID 0x1002
#define FK_FIRST_RENDER_MINOR 128
#define FK_FIRST_SIMD_ID 0x80001000u
#define FK_PCI_NAME_SIZE 20

/* Overwrites @machine, which is of no use after a failure. */
int fk_load_machine(struct fk_machine *machine, const struct fakekfd_opts *opts,
		    struct kfdprof_error *error);

/* Applies "[CARD:]KEY=VALUE ..." and works the nodes out again. */
int fk_apply_settings(struct fk_machine *machine, const char *settings,
		      struct kfdprof_error *error);

/* The entries in use; a machine is mostly empty room. */
void fk_copy_machine(struct fk_machine *to, const struct fk_machine *from);

/* The files under fakekfd/data. */
struct fk_builtin {
	const char *folder, *name, *text;
};
extern const struct fk_builtin fk_builtins[]; /* ended by a row of NULL */

/* Each takes a built-in name or a path. A machine's own choice of driver yields to @driver. */
int fk_read_machine(struct fk_machine *machine, const char *source, const char *driver,
		    struct kfdprof_error *error);
int fk_read_driver(struct fk_machine *machine, const char *source, struct kfdprof_error *error);
int fk_read_chip(struct fk_card *card, const char *source, struct kfdprof_error *error);
int fk_read_capture(struct fk_machine *machine, const char *folder, struct kfdprof_error *error);

/* The keys that files and settings share. */
enum fk_scope {
	FK_SCOPE_MACHINE,
	FK_SCOPE_CARD,
};

struct fk_key {
	const char *name;
	enum fk_scope scope;
	bool in_topology; /* and so fixed by a capture */
	size_t offset, size;
	int (*parse)(const struct fk_key *key, void *field, const char *text,
		     struct kfdprof_error *error);
	uint32_t min, max;
	const char *const *choices;
};

const struct fk_key *fk_find_key(const char *name);

/* @object is the machine or a card, as the key's scope says. */
int fk_set_key(const struct fk_key *key, void *object, const char *text,
	       struct kfdprof_error *error);

/* Decimal, or hexadecimal after 0x; all of @text. */
bool fk_parse_number(const char *text, uint64_t *value);

/* If *@text starts with @prefix and a number in @base, reads that and moves on. */
bool fk_scan(const char **text, const char *prefix, int base, uint64_t *value);

/* These name the input as @what when they refuse it. */
int fk_parse_flag(const char *what, const char *text, bool *flag, struct kfdprof_error *error);
int fk_parse_cards(const char *what, const char *text, unsigned int *cards,
		   struct kfdprof_error *error);

/* Names by enum value, ended by NULL. */
extern const char *const fk_perf_levels[], *const fk_partition_modes[], *const fk_query_answers[];

/* The index of @text among @choices, or -EINVAL with all of them named. */
int fk_choose(const char *what, const char *const *choices, const char *text,
	      struct kfdprof_error *error);

/* Works out everything that follows from the cards. */
int fk_lay_out(struct fk_machine *machine, struct kfdprof_error *error);

/* The steps of that which a capture needs too. */
void fk_size_save_area(struct fk_gpu *gpu);
uint32_t fk_new_gpu_id(const struct fk_machine *machine, const struct fk_gpu *gpu);
bool fk_partitions_fit(uint32_t mode, uint32_t xcc_count);
uint32_t fk_partition_count(uint32_t mode, uint32_t xcc_count);

/* "0000:05:00.0" */
char *fk_pci_name(const struct fk_card *card, char name[FK_PCI_NAME_SIZE]);

/* The kernel's 4x4 table of one XCC's CUs, into which more than four SEs are folded. */
void fk_fold_cus(const struct fk_chip *chip, const fk_xcc_cus cus, uint32_t table[4][4]);

uint64_t fk_hash(uint64_t hash, const void *data, size_t size);
