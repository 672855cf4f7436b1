// SPDX-License-Identifier: MIT
/* Every key of machine, chip and driver files, which are also the keys of --set. */
#include <ctype.h>

#include "fakekfd/model/model.h"

const char *const fk_perf_levels[] = { "auto",
				       "low",
				       "high",
				       "manual",
				       "perf_determinism",
				       "profile_standard",
				       "profile_min_sclk",
				       "profile_min_mclk",
				       "profile_peak",
				       NULL };
const char *const fk_partition_modes[] = { "none", "spx", "dpx", "tpx", "qpx", "cpx", NULL };
const char *const fk_query_answers[] = { "none", "cu-bitmap", "cwsr", "gl2", NULL };
static const char *const accesses[] = { "present", "missing", "denied", NULL };
static const char *const ptl_settings[] = { "absent", "off", "on", "never", NULL };
static const char *const interfaces[] = { "none", "mainline", "dkms", "wsl", NULL };
static const char *const truths[] = { "no", "yes", "false", "true", "off", "on", "0", "1", NULL };

bool fk_scan(const char **text, const char *prefix, int base, uint64_t *value)
{
	const char *digits;
	int saved = errno;
	bool fits;
	char *end;

	if (strncasecmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	digits = *text + strlen(prefix);
	errno = 0;
	*value = strtoull(digits, &end, base);
	fits = !errno;
	errno = saved;
	*text = end;
	return fits && end > digits && isxdigit((unsigned char)*digits);
}

bool fk_parse_number(const char *text, uint64_t *value)
{
	return fk_scan(&text, "", strncasecmp(text, "0x", 2) ? 10 : 16, value) && !*text;
}

int fk_choose(const char *what, const char *const *choices, const char *text,
	      struct kfdprof_error *error)
{
	char list[256] = "";
	size_t used = 0;

	for (int i = 0; choices[i]; i++)
		if (!strcasecmp(choices[i], text))
			return i;
	for (int i = 0; choices[i] && used < sizeof(list); i++)
		used += snprintf(list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
				 choices[i]);
	return failure(error, -EINVAL, "%s is '%.60s', not one of %s", what, text, list);
}

static int parse_u32(const struct fk_key *key, void *field, const char *text,
		     struct kfdprof_error *error)
{
	uint64_t value;

	if (!fk_parse_number(text, &value) || value < key->min || value > key->max)
		return failure(error, -EINVAL, "%s is '%.60s', not a number from %u to %u",
			       key->name, text, key->min, key->max);
	*(uint32_t *)field = value;
	return 0;
}

static int parse_choice(const struct fk_key *key, void *field, const char *text,
			struct kfdprof_error *error)
{
	int index = fk_choose(key->name, key->choices, text, error);

	if (index < 0)
		return index;
	*(uint32_t *)field = index;
	return 0;
}

int fk_parse_flag(const char *what, const char *text, bool *flag, struct kfdprof_error *error)
{
	int index = fk_choose(what, truths, text, NULL);

	if (index < 0)
		return failure(error, -EINVAL, "%s is '%.60s', not yes or no", what, text);
	*flag = index & 1;
	return 0;
}

static int parse_flag(const struct fk_key *key, void *field, const char *text,
		      struct kfdprof_error *error)
{
	return fk_parse_flag(key->name, text, field, error);
}

int fk_parse_cards(const char *what, const char *text, unsigned int *cards,
		   struct kfdprof_error *error)
{
	return parse_u32(&(struct fk_key){ .name = what, .min = 1, .max = FK_MAX_CARDS }, cards,
			 text, error);
}

static int parse_text(const struct fk_key *key, void *field, const char *text,
		      struct kfdprof_error *error)
{
	if (strlen(text) >= key->size || strpbrk(text, "\r\n"))
		return failure(error, -EINVAL, "%s must be one line of at most %zu bytes",
			       key->name, key->size - 1);
	memset(field, 0, key->size);
	strcpy(field, text);
	return 0;
}

/* Splits @text at @separators into at most @room numbers. Returns how many, or -1. */
static int parse_numbers(const char *text, const char *separators, uint64_t *values, int room)
{
	int count = 0;

	for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
		size_t length = strcspn(text, separators);
		char word[24] = "";

		if (count == room || length >= sizeof(word))
			return -1;
		if (!fk_parse_number(memcpy(word, text, length), &values[count++]))
			return -1;
		text += length;
	}
	return count;
}

/* key->min dotted numbers of key->max bits each, as in 9.4.3. */
static int parse_version(const struct fk_key *key, void *field, const char *text,
			 struct kfdprof_error *error)
{
	uint64_t parts[3] = { 0 }, version = 0, all = 0;
	int count = parse_numbers(text, ".", parts, ARRAY_SIZE(parts));

	for (int i = 0; i < count; i++) {
		version = version << key->max | parts[i];
		all |= parts[i];
	}
	if (count != (int)key->min || all >> key->max)
		return failure(error, -EINVAL, "%s is '%.60s', not %u numbers joined by dots",
			       key->name, text, key->min);
	*(uint32_t *)field = version;
	return 0;
}

/* The last two characters of a target's name are its minor and step, in hexadecimal. */
static int parse_target(const struct fk_key *key, void *field, const char *text,
			struct kfdprof_error *error)
{
	size_t length = strlen(text);
	uint64_t major, rest;
	char major_text[3] = "", rest_text[5] = "0x";

	if (length >= 6 && length <= 7 && !strncasecmp(text, "gfx", 3)) {
		memcpy(major_text, text + 3, length - 5);
		memcpy(rest_text + 2, text + length - 2, 2);
		if (fk_parse_number(major_text, &major) && fk_parse_number(rest_text, &rest)) {
			*(uint32_t *)field = major * 10000 + rest / 16 * 100 + rest % 16;
			return 0;
		}
	}
	return failure(error, -EINVAL, "%s is '%.60s', not a name such as gfx942", key->name, text);
}

static int parse_pci(const struct fk_key *key, void *field, const char *text,
		     struct kfdprof_error *error)
{
	uint64_t domain, bus, device;
	struct fk_card *card = field;
	const char *rest = text;

	if (!fk_scan(&rest, "", 16, &domain) || !fk_scan(&rest, ":", 16, &bus) ||
	    !fk_scan(&rest, ":", 16, &device) || strcmp(rest, ".0") != 0 || domain > 0xffff ||
	    bus > 0xff || device > 0x1f)
		return failure(error, -EINVAL, "%s is '%.60s', not an address such as 0000:05:00.0",
			       key->name, text);
	card->pci_domain = domain;
	card->pci_location = bus << 8 | device << 3;
	card->pci_fixed = true;
	return 0;
}

static int parse_cus(const struct fk_key *key, void *field, const char *text,
		     struct kfdprof_error *error)
{
	struct fk_card *card = field;
	uint64_t masks[ARRAY_SIZE(card->cu_pattern)], all = 0;
	int count = parse_numbers(text, ", ", masks, ARRAY_SIZE(masks));

	memset(card->cu_pattern, 0, sizeof(card->cu_pattern));
	for (int i = 0; i < count; i++) {
		card->cu_pattern[i] = masks[i];
		all |= masks[i];
	}
	if (count < 0 || all > UINT16_MAX)
		return failure(error, -EINVAL,
			       "%s must be at most %zu masks of 16 bits, such as 0x3ff", key->name,
			       ARRAY_SIZE(masks));
	card->cu_pattern_length = count;
	return 0;
}

static int parse_nodes(const struct fk_key *key, void *field, const char *text,
		       struct kfdprof_error *error)
{
	uint64_t nodes[FK_MAX_NODES];
	int count = parse_numbers(text, ", ", nodes, FK_MAX_NODES);
	bool *listed = memset(field, 0, key->size);

	for (int i = 0; i < count; i++) {
		if (nodes[i] >= FK_MAX_NODES)
			count = -1;
		else
			listed[nodes[i]] = true;
	}
	if (count < 0)
		return failure(error, -EINVAL, "%s is '%.60s', not a list of node numbers",
			       key->name, text);
	return 0;
}

#define FIELD(type, member) .offset = offsetof(type, member), .size = sizeof(((type *)0)->member)
#define MACHINE(member) .scope = FK_SCOPE_MACHINE, FIELD(struct fk_machine, member)
#define CARD(member) .scope = FK_SCOPE_CARD, FIELD(struct fk_card, member)
#define SHOWN(member) CARD(member), .in_topology = true
#define NUMBER(low, high) .parse = parse_u32, .min = (low), .max = (high)
#define ANY_NUMBER NUMBER(0, UINT32_MAX)
#define CHOICE(names) .parse = parse_choice, .choices = (names)
#define VERSION(parts, bits) .parse = parse_version, .min = (parts), .max = (bits)
#define FLAG .parse = parse_flag
#define TEXT .parse = parse_text

static const struct fk_key keys[] = {
	{ "cpus", MACHINE(cpu_count), NUMBER(1, FK_MAX_CPUS), .in_topology = true },
	{ "kfd_node", MACHINE(host.kfd_node), CHOICE(accesses) },
	{ "privileged", MACHINE(host.privileged), FLAG },
	{ "user_namespace", MACHINE(host.user_namespace), FLAG },
	{ "debugger", MACHINE(host.debugger), FLAG },
	{ "resetting", MACHINE(host.resetting), FLAG },
	{ "hidden", MACHINE(host.hidden), .parse = parse_nodes },

	{ "interface", MACHINE(driver.interface), CHOICE(interfaces) },
	{ "module_version", MACHINE(driver.module_version), TEXT },
	{ "kfd_minor", MACHINE(driver.kfd_minor), NUMBER(0, 999) },
	{ "drm_minor", MACHINE(driver.drm_minor), NUMBER(0, 999) },
	{ "last_ioctl", MACHINE(driver.last_ioctl), NUMBER(1, 0x7f) },
	{ "unknown_is_einval", MACHINE(driver.unknown_is_einval), FLAG },
	{ "profiler_ioctl", MACHINE(driver.profiler_ioctl), NUMBER(0, 0xff) },
	{ "profiler_version", MACHINE(driver.profiler_version), ANY_NUMBER },
	{ "zero_padding", MACHINE(driver.zero_padding), FLAG },
	{ "deadlock", MACHINE(driver.deadlock), FLAG },
	{ "late_release_ms", MACHINE(driver.late_release_ms), ANY_NUMBER },
	{ "ptl_support", MACHINE(driver.ptl_support), FLAG },
	{ "ptl_op", MACHINE(driver.ptl_op), FLAG },
	{ "ptl_op_checks_hardware", MACHINE(driver.ptl_op_checks_hardware), FLAG },
	{ "pcs_version", MACHINE(driver.pcs_version), VERSION(2, 16) },
	{ "hardware_scheduler", MACHINE(driver.hardware_scheduler), FLAG },
	{ "spm_exclusive", MACHINE(driver.spm_exclusive), FLAG },
	{ "query_0x25", MACHINE(driver.query_0x25), CHOICE(fk_query_answers) },
	{ "gfx1250_pairs_cus", MACHINE(driver.gfx1250_pairs_cus), FLAG },
	{ "shows_capability2", MACHINE(driver.shows_capability2), FLAG },
	{ "partition_unique_ids", MACHINE(driver.partition_unique_ids), FLAG },

	{ "product", CARD(chip.product), TEXT },
	{ "gc", CARD(chip.gc), VERSION(3, 8) },
	{ "pci_revision", CARD(chip.pci_revision), NUMBER(0, 0xff) },
	{ "pci_class", CARD(chip.pci_class), NUMBER(0, 0xffffff) },
	{ "family", CARD(chip.family), NUMBER(0, 0xff) },
	{ "external_revision", CARD(chip.external_revision), NUMBER(0, 0xff) },
	{ "sos_firmware", CARD(chip.sos_firmware), ANY_NUMBER },
	{ "host_trap_min", CARD(chip.host_trap_min), ANY_NUMBER },
	{ "stochastic_min", CARD(chip.stochastic_min), ANY_NUMBER },
	{ "clock_hold", CARD(chip.clock_hold), FLAG },
	{ "ptl", CARD(ptl), CHOICE(ptl_settings) },
	{ "perf_level", CARD(perf_level), CHOICE(fk_perf_levels) },
	{ "render_nodes", CARD(render_nodes), CHOICE(accesses) },

	{ "target", SHOWN(chip.target), .parse = parse_target },
	{ "device_id", SHOWN(chip.device_id), NUMBER(0, 0xffff) },
	{ "vf_device_id", SHOWN(chip.vf_device_id), NUMBER(0, 0xffff) },
	{ "virtual_function", SHOWN(virtual_function), FLAG },
	{ "integrated", SHOWN(chip.integrated), FLAG },
	{ "xgmi", SHOWN(chip.xgmi), FLAG },
	{ "pci", .scope = FK_SCOPE_CARD, .parse = parse_pci, .in_topology = true },
	{ "partition", SHOWN(partition_mode), CHOICE(fk_partition_modes) },
	{ "xccs", SHOWN(xcc_count), NUMBER(1, FK_MAX_XCCS) },
	{ "se_per_xcc", SHOWN(chip.se_per_xcc), NUMBER(1, FK_MAX_SES) },
	{ "sa_per_se", SHOWN(chip.sa_per_se), NUMBER(1, FK_MAX_SAS) },
	{ "cu_per_sa", SHOWN(chip.cu_per_sa), NUMBER(1, 16) },
	{ "active_cus", .scope = FK_SCOPE_CARD, .parse = parse_cus, .in_topology = true },
	{ "simd_per_cu", SHOWN(chip.simd_per_cu), NUMBER(1, 4) },
	{ "wave_size", SHOWN(chip.wave_size), NUMBER(32, 64) },
	{ "waves_per_simd", SHOWN(chip.waves_per_simd), NUMBER(1, 32) },
	{ "lds_kb", SHOWN(chip.lds_kb), NUMBER(0, 1024) },
	{ "gws", SHOWN(chip.gws), ANY_NUMBER },
	{ "scratch_slots", SHOWN(chip.scratch_slots), ANY_NUMBER },
	{ "sdma_engines", SHOWN(chip.sdma_engines), NUMBER(0, 64) },
	{ "sdma_xgmi_engines", SHOWN(chip.sdma_xgmi_engines), NUMBER(0, 64) },
	{ "sdma_queues", SHOWN(chip.sdma_queues), NUMBER(0, 64) },
	{ "cp_queues", SHOWN(chip.cp_queues), NUMBER(0, 1024) },
	{ "clock_mhz", SHOWN(chip.clock_mhz), NUMBER(1, 100000) },
	{ "memory_mhz", SHOWN(chip.memory_mhz), NUMBER(1, 100000) },
	{ "memory_width", SHOWN(chip.memory_width), ANY_NUMBER },
	{ "vram_mb", SHOWN(chip.vram_mb), ANY_NUMBER },
	{ "l1_kb", SHOWN(chip.l1_kb), ANY_NUMBER },
	{ "instruction_cache_kb", SHOWN(chip.instruction_cache_kb), ANY_NUMBER },
	{ "scalar_cache_kb", SHOWN(chip.scalar_cache_kb), ANY_NUMBER },
	{ "gl1_kb", SHOWN(chip.gl1_kb), ANY_NUMBER },
	{ "l2_kb", SHOWN(chip.l2_kb), ANY_NUMBER },
	{ "l3_kb", SHOWN(chip.l3_kb), ANY_NUMBER },
	{ "capability", SHOWN(chip.capability), ANY_NUMBER },
	{ "capability2", SHOWN(chip.capability2), ANY_NUMBER },
	{ "debug_prop", SHOWN(chip.debug_prop), ANY_NUMBER },
	{ "mec_firmware", SHOWN(chip.mec_firmware), ANY_NUMBER },
	{ "sdma_firmware", SHOWN(chip.sdma_firmware), ANY_NUMBER },
};

const struct fk_key *fk_find_key(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!strcasecmp(keys[i].name, name))
			return &keys[i];
	return NULL;
}

int fk_set_key(const struct fk_key *key, void *object, const char *text,
	       struct kfdprof_error *error)
{
	return key->parse(key, (char *)object + key->offset, text, error);
}
