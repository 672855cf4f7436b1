/* SPDX-License-Identifier: MIT */
/* kfdprof-probe gathers one JSON tree and draws its text from that, so the two cannot disagree. */
#pragma once

#include <json.h>

#include <kfdprof/probe.h>

#include "common/util.h"

/* The machine, and the GPUs of it that the user chose. */
struct survey {
	struct kfdprof *handle; /* NULL, with @open_error, if there is no topology */
	struct kfdprof_error open_error;
	struct kfdprof_report *report;
	struct kfdprof_gpu **gpus;
	size_t gpu_count;
	bool captured;
};

struct json_object *survey_to_json(const struct survey *survey);

/* The device numbers that ROCr and HIP give @gpu in this environment, or -1 where it is hidden. */
struct device_numbers {
	int rocr, hip;
};

struct device_numbers number_device(const struct survey *survey, const struct kfdprof_gpu *gpu);

void print_report(struct json_object *root);
void print_cu_maps(struct json_object *gpus);

/* "node 2" or "nodes 2-9, 11" for an array of GPUs. */
void print_node_list(struct json_object *gpus);

/*
 * Sorts an array of GPUs into an object whose values are arrays, one for each distinct key. The
 * key function returns text to free().
 */
struct json_object *group_gpus(struct json_object *gpus, char *(*key_of)(struct json_object *gpu));

/* These return whether all went well, having said why not. */
bool write_capture(const struct survey *survey, struct json_object *root, const char *path);
bool run_self_test(const struct survey *survey, struct json_object *root);

/* Gives each chosen GPU that has counters an entry of @errors, with code 0 if it counts. */
void test_counting(const struct survey *survey, struct kfdprof_error *errors);
#define STEP_LACKS_RUNTIME (-ELIBACC) /* no installed runtime knows the GPU */

/* Reading the tree: a missing or null member gives NULL or 0. */
#define member json_object_object_get
#define text_member(object, key) json_object_get_string(member(object, key))
#define number_member(object, key) ((unsigned int)json_object_get_int64(member(object, key)))
#define element json_object_array_get_idx
#define length_of json_object_array_length

static inline void add_text(struct json_object *object, const char *key, const char *text)
{
	json_object_object_add(object, key, text && *text ? json_object_new_string(text) : NULL);
}
