// SPDX-License-Identifier: MIT
/*
 * A captured topology folder as a machine. Its files are served as they are; this finds the cards
 * behind them, and takes what sysfs does not say from the nearest built-in chip.
 */
#include <fcntl.h>

#include "fakekfd/model/model.h"
#include "fakekfd/model/sysfs.h"

#define MAX_CHIPS 32

struct capture {
	struct fk_machine *machine;
	int fd;
	struct fk_card chips[MAX_CHIPS];
	size_t chip_count;
	uint32_t node;
	struct fk_text properties, other;
	struct kfdprof_error *error;
};

#define refuse(capture, code, format, ...)                                                   \
	failure((capture)->error, code, "%s/nodes/%u: " format, (capture)->machine->capture, \
		(capture)->node, ##__VA_ARGS__)

static uint32_t property(const struct capture *capture, const char *name, uint32_t absent)
{
	return fk_property(&capture->properties, name, absent);
}

static int load_chips(struct capture *capture)
{
	int err = 0;

	for (const struct fk_builtin *builtin = fk_builtins; builtin->name && !err; builtin++)
		if (!strcmp(builtin->folder, "chip") && capture->chip_count < MAX_CHIPS)
			err = fk_read_chip(&capture->chips[capture->chip_count++], builtin->name,
					   capture->error);
	return err;
}

static struct fk_card nearest_chip(const struct capture *capture, uint32_t device_id,
				   uint32_t target)
{
	const struct fk_card *best = &capture->chips[0];
	struct fk_card card;

	for (size_t i = 0; i < capture->chip_count; i++) {
		const struct fk_chip *chip = &capture->chips[i].chip;

		if (device_id && (chip->device_id == device_id || chip->vf_device_id == device_id))
			return capture->chips[i];
		if (labs((long)chip->target - target) < labs((long)best->chip.target - target))
			best = &capture->chips[i];
	}
	card = *best;
	memset(card.chip.product, 0, sizeof(card.chip.product));
	card.chip.vf_device_id = 0;
	if (card.chip.target != target) {
		card.chip.gc =
			FK_GC(target / 10000 & 0xff, target < 100000 ? 0 : target / 100 % 100,
			      target < 100000 ? 1 : target % 100);
		card.chip.stochastic_min = 0;
		if (card.chip.gc >> 8 != best->chip.gc >> 8)
			card.chip.host_trap_min = 0;
		card.partition_mode = FK_UNPARTITIONED;
	}
	return card;
}

static void read_chip(const struct capture *capture, struct fk_chip *chip)
{
	static const char *const names[][2] = {
		{ "simd_per_cu", "simd_per_cu" },
		{ "wave_front_size", "wave_size" },
		{ "max_waves_per_simd", "waves_per_simd" },
		{ "lds_size_in_kb", "lds_kb" },
		{ "num_gws", "gws" },
		{ "max_slots_scratch_cu", "scratch_slots" },
		{ "num_sdma_queues_per_engine", "sdma_queues" },
		{ "num_cp_queues", "cp_queues" },
		{ "max_engine_clk_fcompute", "clock_mhz" },
		{ "capability", "capability" },
		{ "capability2", "capability2" },
		{ "fw_version", "mec_firmware" },
		{ "sdma_fw_version", "sdma_firmware" },
		{ "gfx_target_version", "target" },
		{ "device_id", "device_id" },
		{ "simd_arrays_per_engine", "sa_per_se" },
		{ "cu_per_simd_array", "cu_per_sa" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		size_t offset = fk_find_key(names[i][1])->offset - offsetof(struct fk_card, chip);
		uint32_t *field = (uint32_t *)((char *)chip + offset);

		*field = property(capture, names[i][0], 0) ?: *field;
	}
}

static int read_geometry(struct capture *capture, struct fk_gpu *gpu)
{
	struct fk_chip *chip = &gpu->chip;
	uint32_t slots;

	read_chip(capture, chip);
	gpu->xcc_count = property(capture, "num_xcc", 0) ?: 1;
	gpu->cu_count = property(capture, "simd_count", 0) / chip->simd_per_cu;
	chip->se_per_xcc = property(capture, "array_count", 0) / chip->sa_per_se / gpu->xcc_count
				   ?: chip->se_per_xcc;
	if (gpu->xcc_count > FK_MAX_XCCS || chip->se_per_xcc > FK_MAX_SES ||
	    chip->sa_per_se > FK_MAX_SAS || chip->cu_per_sa > 16 || chip->simd_per_cu > 4)
		return refuse(capture, -E2BIG,
			      "more than %d XCCs of %d SEs of %d arrays of 16 CUs of 4 SIMDs",
			      FK_MAX_XCCS, FK_MAX_SES, FK_MAX_SAS);
	slots = gpu->xcc_count * chip->se_per_xcc * chip->sa_per_se * chip->cu_per_sa;
	if (gpu->cu_count < gpu->xcc_count || gpu->cu_count > slots)
		return refuse(capture, -EINVAL, "simd_count makes %u CUs, in %u slots",
			      gpu->cu_count, slots);
	return 0;
}

static uint32_t *array_at(struct fk_gpu *gpu, uint32_t array)
{
	uint32_t sas = gpu->chip.sa_per_se, ses = gpu->chip.se_per_xcc;

	return &gpu->active_cus[array / sas / ses][array / sas % ses][array % sas];
}

static uint32_t array_count(const struct fk_gpu *gpu)
{
	return gpu->xcc_count * gpu->chip.se_per_xcc * gpu->chip.sa_per_se;
}

/* The first cache entries are the vector caches: one for each active CU, in rising order. */
struct vector_cache {
	uint32_t entry;
	int64_t slot; /* of its CU; -1 if it is no such cache */
};

static struct vector_cache read_cache(struct capture *capture, struct fk_gpu *gpu, uint32_t entry)
{
	uint32_t slot;

	fk_read_text(&capture->other, capture->fd, "nodes/%u/caches/%u/properties", gpu->node,
		     entry);
	slot = fk_property(&capture->other, "processor_id_low", 0) -
	       property(capture, "simd_id_base", 0);
	if (fk_property(&capture->other, "level", 0) != 1 ||
	    slot / gpu->chip.cu_per_sa >= array_count(gpu))
		return (struct vector_cache){ entry, -1 };
	return (struct vector_cache){ entry, slot };
}

/* Bisects, since a stretch whose ends are as far apart as their entries has no CU missing. */
static bool read_stretch(struct capture *capture, struct fk_gpu *gpu, struct vector_cache first,
			 struct vector_cache last)
{
	uint32_t width = gpu->chip.cu_per_sa, entries = last.entry - first.entry;
	struct vector_cache middle;

	if (first.slot < 0 || last.slot - first.slot < entries)
		return false;
	if (entries > 1 && last.slot - first.slot > entries) {
		middle = read_cache(capture, gpu, first.entry + entries / 2);
		return read_stretch(capture, gpu, first, middle) &&
		       read_stretch(capture, gpu, middle, last);
	}
	for (uint32_t slot = first.slot; slot < first.slot + entries; slot++)
		*array_at(gpu, slot / width) |= BIT(slot % width);
	*array_at(gpu, last.slot / width) |= BIT(last.slot % width);
	return true;
}

static bool read_active_cus(struct capture *capture, struct fk_gpu *gpu)
{
	/* There the kernel unfolds its table wrongly, and entries are not where the CUs are. */
	if (gpu->chip.gc >= FK_GC(11, 0, 0) && gpu->chip.se_per_xcc > 4)
		return false;
	return read_stretch(capture, gpu, read_cache(capture, gpu, 0),
			    read_cache(capture, gpu, gpu->cu_count - 1));
}

/* Deals the CUs out evenly, to each XCC in turn and in whole WGPs. */
static void invent_active_cus(struct fk_gpu *gpu)
{
	const struct fk_chip *chip = &gpu->chip;
	uint32_t unit = chip->gc >= FK_GC(10, 0, 0) && chip->gc < FK_GC(12, 1, 0) ? 2 : 1;

	memset(gpu->active_cus, 0, sizeof(gpu->active_cus));
	for (uint32_t i = 0; i < gpu->cu_count / unit; i++) {
		uint32_t turn = i / gpu->xcc_count;
		uint32_t *mask = &gpu->active_cus[i % gpu->xcc_count][turn % chip->se_per_xcc]
						 [turn / chip->se_per_xcc % chip->sa_per_se];

		*mask = *mask << unit | low_bits(unit);
	}
}

static void read_resources(struct capture *capture, struct fk_gpu *gpu)
{
	uint64_t vram = 0;

	if (!fk_read_text(&capture->other, capture->fd, "nodes/%u/gpu_id", gpu->node))
		gpu->gpu_id = strtoul(capture->other.bytes, NULL, 10);
	if (!fk_read_text(&capture->other, capture->fd, "nodes/%u/mem_banks/0/properties",
			  gpu->node))
		vram = fk_property(&capture->other, "size_in_bytes", 0);
	gpu->vram_size = vram ?: (uint64_t)gpu->chip.vram_mb << 20;
	gpu->render_minor = property(capture, "drm_render_minor", 0);
	gpu->sdma_engines = property(capture, "num_sdma_engines", 0);
	gpu->sdma_xgmi_engines = property(capture, "num_sdma_xgmi_engines", 0);
	fk_size_save_area(gpu);
	gpu->cwsr_size = property(capture, "cwsr_size", gpu->cwsr_size);
	gpu->ctl_stack_size = property(capture, "ctl_stack_size", gpu->ctl_stack_size);
	if (!read_active_cus(capture, gpu))
		invent_active_cus(gpu);
}

/* Partitions are neighbouring nodes whose locations differ in the lowest three bits. */
static bool continues_last_card(const struct capture *capture, const struct fk_gpu *gpu)
{
	const struct fk_machine *machine = capture->machine;
	uint32_t location = property(capture, "location_id", 0);
	const struct fk_card *card;

	if (!machine->card_count)
		return false;
	card = &machine->cards[machine->card_count - 1];
	return card->pci_domain == property(capture, "domain", 0) &&
	       card->pci_location >> 3 == location >> 3 && location > card->pci_location &&
	       card->chip.device_id == gpu->chip.device_id &&
	       card->xcc_count + gpu->xcc_count <= FK_MAX_XCCS;
}

static int add_card(struct capture *capture, const struct fk_card *model, const struct fk_gpu *gpu)
{
	struct fk_machine *machine = capture->machine;
	struct fk_card *card = &machine->cards[machine->card_count];

	if (machine->card_count == FK_MAX_CARDS)
		return refuse(capture, -E2BIG, "a machine has at most %d cards", FK_MAX_CARDS);
	*card = (struct fk_card){
		.chip = gpu->chip,
		.partition_mode = model->partition_mode,
		.pci_domain = property(capture, "domain", 0),
		.pci_location = property(capture, "location_id", 0) & 0xffff,
		.virtual_function = gpu->chip.device_id == gpu->chip.vf_device_id,
		.first_gpu = gpu->index,
		.render_minor = gpu->render_minor,
		.unique_id = fk_property(&capture->properties, "unique_id", 0),
		.hive_id = fk_property(&capture->properties, "hive_id", 0),
	};
	card->chip.vram_mb = 0;
	machine->card_count++;
	return 0;
}

static void join_last_card(struct fk_machine *machine, struct fk_gpu *gpu)
{
	struct fk_card *card = &machine->cards[machine->card_count - 1];

	gpu->card = machine->card_count - 1;
	gpu->partition = card->gpu_count++;
	gpu->first_xcc = card->xcc_count;
	memcpy(card->active_cus[gpu->first_xcc], gpu->active_cus,
	       gpu->xcc_count * sizeof(fk_xcc_cus));
	card->xcc_count += gpu->xcc_count;
	card->cu_count += gpu->cu_count;
	card->chip.vram_mb += gpu->vram_size >> 20;
	if (card->gpu_count > 1)
		card->partition_mode = gpu->xcc_count == 1 ? FK_CPX : FK_SPX + card->gpu_count - 1;
}

static int add_gpu(struct capture *capture)
{
	struct fk_machine *machine = capture->machine;
	struct fk_card model = nearest_chip(capture, property(capture, "device_id", 0),
					    property(capture, "gfx_target_version", 90000));
	struct fk_gpu gpu = { .index = machine->gpu_count,
			      .node = capture->node,
			      .chip = model.chip };
	int err;

	if (machine->gpu_count == FK_MAX_GPUS)
		return refuse(capture, -E2BIG, "a machine has at most %d GPU nodes", FK_MAX_GPUS);
	err = read_geometry(capture, &gpu);
	if (err)
		return err;
	read_resources(capture, &gpu);
	if (gpu.render_minor < FK_FIRST_RENDER_MINOR || gpu.render_minor > UINT16_MAX)
		gpu.render_minor = 0;
	for (uint32_t i = 0; gpu.gpu_id && i < machine->gpu_count; i++)
		if (machine->gpus[i].gpu_id == gpu.gpu_id)
			return refuse(capture, -EINVAL, "node %u has the same gpu_id",
				      machine->gpus[i].node);
	err = continues_last_card(capture, &gpu) ? 0 : add_card(capture, &model, &gpu);
	if (err)
		return err;
	join_last_card(machine, &gpu);
	machine->gpus[machine->gpu_count++] = gpu;
	return 0;
}

static int read_nodes(struct capture *capture)
{
	struct fk_machine *machine = capture->machine;
	bool present[FK_MAX_NODES] = { false };
	int err = fk_list_numbers(capture->fd, "nodes", present, FK_MAX_NODES);

	if (err == -E2BIG)
		return failure(capture->error, err, "%s: node numbers must be below %d",
			       machine->capture, FK_MAX_NODES);
	if (err)
		return failure(capture->error, err, "%s is not a captured topology: nodes: %s",
			       machine->capture, strerror(-err));
	machine->cpu_count = 0;
	machine->capture_hash = fk_hash_file(fk_hash_file(0, capture->fd, "generation_id"),
					     capture->fd, "system_properties");
	for (capture->node = 0; capture->node < FK_MAX_NODES && !err; capture->node++) {
		if (!present[capture->node])
			continue;
		machine->capture_hash =
			fk_hash_node(machine->capture_hash, capture->fd, capture->node);
		err = fk_read_text(&capture->properties, capture->fd, "nodes/%u/properties",
				   capture->node);
		if (err && err != -ENOENT)
			return refuse(capture, err, "properties: %s", strerror(-err));
		err = property(capture, "simd_count", 0) ? add_gpu(capture) : 0;
		machine->cpu_count += property(capture, "cpu_cores_count", 0) > 0;
	}
	return err;
}

int fk_read_capture(struct fk_machine *machine, const char *folder, struct kfdprof_error *error)
{
	auto_free struct capture *capture = calloc(1, sizeof(*capture));
	auto_close int fd = -1;
	char inner[PATH_MAX];
	int err;

	if (!capture)
		return no_memory(error);
	snprintf(inner, sizeof(inner), "%s/topology", folder);
	if (!realpath(inner, machine->capture) && !realpath(folder, machine->capture))
		return failure(error, -errno, "%s: %m", folder);
	fd = open(machine->capture, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd < 0)
		return failure(error, -errno, "%s: %m", machine->capture);
	capture->machine = machine;
	capture->fd = fd;
	capture->error = error;
	err = load_chips(capture) ?: read_nodes(capture);
	for (uint32_t i = 0; !err && i < machine->gpu_count; i++)
		if (!machine->gpus[i].gpu_id)
			machine->gpus[i].gpu_id = fk_new_gpu_id(machine, &machine->gpus[i]);
	return err;
}
