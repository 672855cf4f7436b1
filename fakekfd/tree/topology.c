// SPDX-License-Identifier: MIT
/* /sys/class/kfd, after kfd_topology.c. */
#include "fakekfd/tree/writer.h"

#define CPU_CORES 16
#define CPU_MHZ 3800
#define CPU_MEMORY (UINT64_C(512) << 30)
#define HEAP_SYSTEM 0
#define HEAP_VISIBLE_VRAM 1

uint32_t fk_write_memory(struct fk_writer *writer, uint32_t node, const struct fk_gpu *gpu)
{
	const struct fk_property rows[] = {
		{ "heap_type", gpu ? HEAP_VISIBLE_VRAM : HEAP_SYSTEM },
		{ "size_in_bytes", gpu ? gpu->vram_size : CPU_MEMORY },
		{ "flags", 0 },
		{ "width", gpu ? gpu->chip.memory_width : 64 },
		{ "mem_clk_max", gpu ? gpu->chip.memory_mhz : 5600 },
	};

	fk_enter_node(writer, node, "mem_banks/0");
	fk_put_properties(writer, rows, ARRAY_SIZE(rows), "");
	if (gpu)
		fk_put(writer, "used_memory", "0\n");
	return 1;
}

struct node {
	uint32_t caches, io_links, p2p_links, first_simd_id;
	const struct fk_gpu *gpu; /* all zeros for a CPU */
	const struct fk_card *card;
};

static void write_properties(struct fk_writer *writer, const struct node *node)
{
	const struct fk_driver *driver = &writer->machine->driver;
	const struct fk_gpu *gpu = node->gpu;
	const struct fk_chip *chip = &gpu->chip;
	const struct fk_card *card = node->card;
	bool is_gpu = gpu->gpu_id;
#define ON_GPU(name) (is_gpu ? (name) : NULL)
	const struct fk_property rows[] = {
		{ "cpu_cores_count", is_gpu ? 0 : CPU_CORES },
		{ "simd_count", gpu->cu_count * chip->simd_per_cu },
		{ "mem_banks_count", 1 },
		{ "caches_count", node->caches },
		{ "io_links_count", node->io_links },
		{ "p2p_links_count", node->p2p_links },
		{ "cpu_core_id_base", 0 },
		{ "simd_id_base", node->first_simd_id },
		{ "max_waves_per_simd", chip->waves_per_simd },
		{ "lds_size_in_kb", chip->lds_kb },
		{ "gds_size_in_kb", 0 },
		{ "num_gws", chip->gws },
		{ "wave_front_size", chip->wave_size },
		{ "array_count", gpu->xcc_count * chip->se_per_xcc * chip->sa_per_se },
		{ "simd_arrays_per_engine", chip->sa_per_se },
		{ "cu_per_simd_array", chip->cu_per_sa },
		{ "simd_per_cu", chip->simd_per_cu },
		{ "max_slots_scratch_cu", chip->scratch_slots },
		{ "gfx_target_version", chip->target },
		{ "vendor_id", is_gpu ? FK_VENDOR_ID : 0 },
		{ "device_id", fk_device_id(card) },
		{ "location_id", card->pci_location | gpu->partition },
		{ "domain", card->pci_domain },
		{ "drm_render_minor", gpu->render_minor },
		{ "hive_id", card->hive_id },
		{ "num_sdma_engines", gpu->sdma_engines },
		{ "num_sdma_xgmi_engines", gpu->sdma_xgmi_engines },
		{ "num_sdma_queues_per_engine", chip->sdma_queues },
		{ "num_cp_queues", chip->cp_queues },
		{ "cwsr_size", gpu->cwsr_size },
		{ "ctl_stack_size", gpu->ctl_stack_size },
		{ ON_GPU("max_engine_clk_fcompute"), chip->clock_mhz },
		{ ON_GPU("local_mem_size"), 0 },
		{ ON_GPU("fw_version"), chip->mec_firmware },
		{ ON_GPU("capability"), chip->capability },
		{ driver->shows_capability2 ? ON_GPU("capability2") : NULL, chip->capability2 },
		{ ON_GPU("debug_prop"), chip->debug_prop },
		{ ON_GPU("sdma_fw_version"), chip->sdma_firmware },
		{ ON_GPU("unique_id"),
		  card->unique_id + (driver->partition_unique_ids ? gpu->partition : 0) },
		{ ON_GPU("num_xcc"), gpu->xcc_count },
		{ "max_engine_clk_ccompute", CPU_MHZ },
	};

	fk_put_properties(writer, rows, ARRAY_SIZE(rows), "");
}

static void write_node(struct fk_writer *writer, uint32_t number, const struct fk_gpu *gpu,
		       uint32_t first_simd_id)
{
	static const struct fk_gpu no_gpu;
	static const struct fk_card no_card;
	struct node node = {
		.first_simd_id = first_simd_id,
		.gpu = gpu ?: &no_gpu,
		.card = gpu ? &writer->machine->cards[gpu->card] : &no_card,
	};

	fk_enter_node(writer, number, "perf");
	fk_enter_node(writer, number, "caches");
	node.caches = gpu ? fk_write_caches(writer, gpu, first_simd_id) : 0;
	node.io_links = fk_write_links(writer, number, true);
	node.p2p_links = fk_write_links(writer, number, false);
	fk_write_memory(writer, number, gpu);
	fk_enter_node(writer, number, "%s", "");
	fk_put(writer, "gpu_id", "%u\n", node.gpu->gpu_id);
	fk_put(writer, "name", "%s\n", gpu ? "ip discovery" : "");
	write_properties(writer, &node);
}

static void write_nodes(struct fk_writer *writer)
{
	const struct fk_machine *machine = writer->machine;
	uint32_t simd_id = FK_FIRST_SIMD_ID;

	for (uint32_t cpu = 0; cpu < machine->cpu_count; cpu++)
		write_node(writer, cpu, NULL, 0);
	for (uint32_t i = 0; i < machine->gpu_count; i++) {
		const struct fk_gpu *gpu = &machine->gpus[i];

		write_node(writer, gpu->node, gpu, simd_id);
		/* By one XCC's worth, however many the node has. */
		simd_id += gpu->chip.se_per_xcc * gpu->chip.sa_per_se * gpu->chip.cu_per_sa;
	}
}

void fk_write_topology(struct fk_writer *writer)
{
	if (*writer->machine->capture)
		fk_copy_capture(writer);
	else
		write_nodes(writer);

	/* A file that is already there stays, so these also fill a capture's gaps. */
	fk_enter(writer, FK_KFD_DIR "/topology");
	fk_put(writer, "generation_id", "%u\n", writer->machine->gpu_count + 1);
	fk_put(writer, "system_properties", "platform_oem 0\nplatform_id 0\nplatform_rev 0\n");
	fk_enter(writer, FK_KFD_DIR "/proc");
	fk_enter(writer, FK_KFD_DIR);
	fk_put(writer, "dev", "%u:0\n", FK_KFD_MAJOR);
	fk_put(writer, "uevent", "MAJOR=%u\nMINOR=0\nDEVNAME=kfd\n", FK_KFD_MAJOR);
	fk_link(writer, "subsystem", "sys/class/kfd");
	fk_enter(writer, "sys/class/kfd");
	fk_link(writer, "kfd", FK_KFD_DIR);
}
