// SPDX-License-Identifier: MIT
/* Builds the report's JSON tree. What is not known is null. */
#include <err.h>
#include <pci/pci.h>
#include <stdarg.h>

#include <kfdprof/cu_mask.h>
#include <kfdprof/hold.h>

#include "tools/probe/probe.h"

#define NAME_SIZE 256
/* libpci leaks each time that it asks udev's database in vain. */
#define NAME_LOOKUP (PCI_LOOKUP_DEVICE | PCI_LOOKUP_NO_NUMBERS | PCI_LOOKUP_NO_HWDB)

static struct json_object *add(struct json_object *object, const char *key,
			       struct json_object *value)
{
	json_object_object_add(object, key, value);
	return value;
}

static struct json_object *append_object(struct json_object *array)
{
	struct json_object *object = json_object_new_object();

	json_object_array_add(array, object);
	return object;
}

static void add_number(struct json_object *object, const char *key, bool known, int64_t number)
{
	add(object, key, known ? json_object_new_int64(number) : NULL);
}

static void add_nonzero(struct json_object *object, const char *key, uint32_t number)
{
	add_number(object, key, number, number);
}

printf_like(4, 5) static void add_formatted(struct json_object *object, const char *key, bool known,
					    const char *format, ...)
{
	va_list args;
	char text[32];

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	add_text(object, key, known ? text : NULL);
}

static void add_verdict(struct json_object *parent, const char *key,
			const struct kfdprof_verdict *verdict)
{
	struct json_object *object = add(parent, key, json_object_new_object());

	add_text(object, "status", kfdprof_status_name(verdict->status));
	add_text(object, "reason", verdict->reason);
	add_text(object, "detail", verdict->detail);
	add_text(object, "fix", verdict->fix);
}

static void add_driver(struct json_object *root, const struct survey *survey)
{
	struct json_object *object = add(root, "driver", json_object_new_object());
	struct kfdprof_driver_report driver = { .access.status = KFDPROF_STATUS_NO };

	if (survey->handle) {
		driver = *kfdprof_report_driver(survey->report);
	} else {
		driver.access.reason = kfdprof_reason(survey->open_error.code);
		strcpy(driver.access.detail, survey->open_error.message);
	}
	add_formatted(object, "kfd_version", driver.dialect, "%u.%u", driver.kfd_major,
		      driver.kfd_minor);
	add_text(object, "dialect", driver.dialect);
	add_formatted(object, "profiler_request", driver.profiler_request, "%#x",
		      driver.profiler_request);
	add_nonzero(object, "profiler_version", driver.profiler_version);
	add_verdict(object, "access", &driver.access);
}

static void add_cu_mask(struct json_object *parent, struct kfdprof_gpu *gpu)
{
	static const struct kfdprof_cu_map none;
	struct json_object *object = add(parent, "cu_mask", json_object_new_object()), *arrays;
	const struct kfdprof_cu_map *map = &none;

	add_text(object, "source",
		 kfdprof_cu_map(gpu, &map, NULL) ? NULL : kfdprof_cu_source_name(map->source));
	add(object, "complete", json_object_new_boolean(map->complete));
	arrays = add(object, "arrays", json_object_new_array());
	for (uint32_t i = 0; i < map->xcc_count * map->se_per_xcc * map->sa_per_se; i++) {
		struct json_object *array = append_object(arrays);

		add_number(array, "xcc", true, i / map->sa_per_se / map->se_per_xcc);
		add_number(array, "se", true, i / map->sa_per_se % map->se_per_xcc);
		add_number(array, "sa", true, i % map->sa_per_se);
		add_formatted(array, "mask", map->known[i], "0x%x", map->active[i]);
	}
}

/* The list of PCI ids is often older than the GPU, but server boards tell their own name. */
static const char *name_of(const struct survey *survey, const struct kfdprof_gpu_info *info,
			   struct pci_access *pci_ids, char name[NAME_SIZE])
{
	auto_fclose FILE *file = NULL;
	char path[64];

	if (pci_lookup_name(pci_ids, name, NAME_SIZE, NAME_LOOKUP, info->vendor_id,
			    info->device_id))
		return name;
	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/product_name", info->pci);
	file = survey->captured ? NULL : fopen(path, "re");
	return file && fscanf(file, "%255[ -~]", name) == 1 ? name : NULL;
}

static void add_identity(struct json_object *object, const struct survey *survey,
			 const struct kfdprof_gpu *gpu, struct pci_access *pci_ids)
{
	const struct kfdprof_gpu_info *info = kfdprof_gpu_info(gpu);
	char name[NAME_SIZE];
	uint64_t minor;

	add_number(object, "node", true, info->node);
	add_nonzero(object, "gpu_id", info->gpu_id);
	add_text(object, "pci", info->pci);
	add_number(object, "render_minor", !kfdprof_gpu_property(gpu, "drm_render_minor", &minor),
		   info->render_minor);
	add_text(object, "target", info->target ? info->target_name : NULL);
	add_text(object, "name", name_of(survey, info, pci_ids, name));
	add_formatted(object, "pci_id", info->device_id, "%04x:%04x", info->vendor_id,
		      info->device_id);
	add_number(object, "card", true, info->card);
	add_number(object, "partition", true, info->partition);
	add_nonzero(object, "cu_count", info->cu_count);
	add_nonzero(object, "xcc_count", info->xcc_count);
	add_nonzero(object, "se_count", info->xcc_count * info->se_per_xcc);
	add_nonzero(object, "sa_per_se", info->sa_per_se);
	add_nonzero(object, "cu_per_sa", info->cu_per_sa);
	add_nonzero(object, "mec_firmware", info->mec_firmware);
}

static void add_state(struct json_object *object, const struct survey *survey,
		      const struct kfdprof_gpu *gpu)
{
	static const char *const ptl_states[] = {
		[KFDPROF_PTL_ABSENT] = "absent",
		[KFDPROF_PTL_ON] = "on",
		[KFDPROF_PTL_OFF] = "off",
		[KFDPROF_PTL_OFF_FOR_GOOD] = "off for good",
	};
	const struct kfdprof_gpu_report *facts = kfdprof_report_gpu(survey->report, gpu);
	struct device_numbers numbers = number_device(survey, gpu);
	char level[KFDPROF_POWER_LEVEL_SIZE];

	add_formatted(object, "sos_firmware", facts->sos_firmware, "0x%08x", facts->sos_firmware);
	add(object, "virtual_function", json_object_new_boolean(facts->virtual_function));
	add_text(object, "performance_level", kfdprof_power_level(gpu, level, NULL) ? NULL : level);
	add_text(object, "ptl_state", ptl_states[kfdprof_ptl_state(gpu)]);
	add_number(object, "rocr_device", numbers.rocr >= 0, numbers.rocr);
	add_number(object, "hip_device", numbers.hip >= 0, numbers.hip);
	add_verdict(object, "access", &facts->access);
}

static void add_features(struct json_object *parent, const struct kfdprof_report *report,
			 const struct kfdprof_gpu *gpu)
{
	struct json_object *object = add(parent, "features", json_object_new_object());

	for (enum kfdprof_feature feature = 0; kfdprof_feature_name(feature); feature++)
		add_verdict(object, kfdprof_feature_name(feature),
			    kfdprof_report_feature(report, gpu, feature));
}

static void add_skipped_nodes(struct json_object *root, const struct survey *survey)
{
	struct json_object *array = add(root, "skipped_nodes", json_object_new_array());
	const struct kfdprof_skipped_node *nodes = NULL;
	size_t count = survey->handle ? kfdprof_skipped_nodes(survey->handle, &nodes) : 0;

	for (size_t i = 0; i < count; i++) {
		struct json_object *object = append_object(array);

		add_number(object, "node", true, nodes[i].node);
		add_text(object, "reason", nodes[i].error.code == -EPERM ? "hidden" : "unreadable");
		add_text(object, "detail", nodes[i].error.message);
	}
}

printf_like(1, 2) static void ignore_message(char *format unused_arg, ...)
{
}

printf_like(1, 2) __attribute__((noreturn)) static void die_of_message(char *format, ...)
{
	va_list args;

	va_start(args, format);
	verrx(EXIT_FAILURE, format, args);
}

/* Only the list of names is wanted; pci_init() would insist on a way to reach the bus. */
static struct pci_access *open_pci_ids(void)
{
	struct pci_access *pci_ids = pci_alloc();

	pci_ids->debug = pci_ids->warning = ignore_message;
	pci_ids->error = die_of_message;
	return pci_ids;
}

struct json_object *survey_to_json(const struct survey *survey)
{
	struct json_object *root = json_object_new_object(), *gpus;
	struct pci_access *pci_ids = open_pci_ids();

	add_text(root, "kfdprof_version", kfdprof_version());
	add_driver(root, survey);
	gpus = add(root, "gpus", json_object_new_array());
	for (size_t i = 0; i < survey->gpu_count; i++) {
		struct json_object *object = append_object(gpus);

		add_identity(object, survey, survey->gpus[i], pci_ids);
		add_state(object, survey, survey->gpus[i]);
		add_cu_mask(object, survey->gpus[i]);
		add_features(object, survey->report, survey->gpus[i]);
	}
	add_skipped_nodes(root, survey);
	pci_cleanup(pci_ids);
	return root;
}
