// SPDX-License-Identifier: MIT
/* A card's folder: what the PCI core puts there, and what amdgpu adds. Sensors read as idle. */
#include <inttypes.h>

#include "fakekfd/tree/writer.h"

const char *const fk_attribute_names[FK_ATTRIBUTE_COUNT] = {
	[FK_ATTRIBUTE_PERF_LEVEL] = "power_dpm_force_performance_level",
	[FK_ATTRIBUTE_PARTITION] = "current_compute_partition",
	[FK_ATTRIBUTE_PTL_ENABLE] = "ptl_enable",
	[FK_ATTRIBUTE_PTL_FORMAT] = "ptl_format",
};

struct constant {
	const char *name, *value;
};

static void put_constants(struct fk_writer *writer, const struct constant *rows, size_t count)
{
	for (size_t i = 0; i < count; i++)
		fk_put(writer, rows[i].name, "%s\n", rows[i].value);
}

static void put_attribute(struct fk_writer *writer, uint32_t card, enum fk_attribute attribute)
{
	fk_put_special(writer, fk_attribute_names[attribute], FK_FILE_ATTRIBUTE,
		       card * FK_ATTRIBUTE_COUNT + attribute);
}

/* The configuration header, and one prefetchable 64-bit BAR that covers the VRAM. */
static void write_config(struct fk_writer *writer, const struct fk_card *card, uint32_t index)
{
	static const char unused[] = "0x0000000000000000 0x0000000000000000 0x0000000000000000\n";
	uint64_t base = (uint64_t)(index + 32) << 40, size = 1 << 20;
	uint32_t config[64] = {
		[0] = fk_device_id(card) << 16 | FK_VENDOR_ID,
		[1] = 0x0006, /* memory space and bus master */
		[2] = card->chip.pci_class << 8 | card->chip.pci_revision,
		[4] = 0xc,
		[5] = base >> 32,
		[11] = fk_device_id(card) << 16 | FK_VENDOR_ID,
	};

	while (size >> 20 < card->chip.vram_mb)
		size *= 2;
	fk_put_bytes(writer, "config", config, sizeof(config));
	fk_put(writer, "resource",
	       "0x%016" PRIx64 " 0x%016" PRIx64 " 0x000000000014220c\n%s%s%s%s%s%s", base,
	       base + size - 1, unused, unused, unused, unused, unused, unused);
}

static void write_identity(struct fk_writer *writer, const struct fk_card *card)
{
	static const struct constant constants[] = {
		{ "vendor", "0x1002" },
		{ "subsystem_vendor", "0x1002" },
		{ "enable", "1" },
		{ "irq", "0" },
		{ "current_link_speed", "32.0 GT/s PCIe" },
		{ "max_link_speed", "32.0 GT/s PCIe" },
		{ "current_link_width", "16" },
		{ "max_link_width", "16" },
		{ "power_state", "D0" },
	};
	uint32_t id = fk_device_id(card), class = card->chip.pci_class;
	char name[FK_PCI_NAME_SIZE], alias[80];

	put_constants(writer, constants, ARRAY_SIZE(constants));
	fk_put(writer, "device", "0x%04x\n", id);
	fk_put(writer, "subsystem_device", "0x%04x\n", id);
	fk_put(writer, "class", "0x%06x\n", class);
	fk_put(writer, "revision", "0x%02x\n", card->chip.pci_revision);
	fk_put(writer, "numa_node", "%u\n", card->cpu);
	snprintf(alias, sizeof(alias), "pci:v00001002d%08Xsv00001002sd%08Xbc%02Xsc%02Xi%02X", id,
		 id, class >> 16, class >> 8 & 0xff, class & 0xff);
	fk_put(writer, "modalias", "%s\n", alias);
	fk_put(writer, "uevent",
	       "DRIVER=amdgpu\nPCI_CLASS=%X\nPCI_ID=1002:%04X\nPCI_SUBSYS_ID=1002:%04X\n"
	       "PCI_SLOT_NAME=%s\nMODALIAS=%s\n",
	       class, id, id, fk_pci_name(card, name), alias);
	fk_link(writer, "subsystem", "sys/bus/pci");
	fk_link(writer, "driver", "sys/bus/pci/drivers/amdgpu");
}

static void write_amdgpu_files(struct fk_writer *writer, const struct fk_card *card)
{
	static const struct constant constants[] = {
		{ "gpu_busy_percent", "0" },	    { "mem_busy_percent", "0" },
		{ "mem_info_vram_used", "0" },	    { "mem_info_vis_vram_used", "0" },
		{ "mem_info_gtt_used", "0" },	    { "mem_info_gtt_total", "274877906944" },
		{ "pcie_replay_count", "0" },	    { "pp_sclk_od", "0" },
		{ "vbios_version", "113-FAKEKFD" },
	};
	uint64_t vram = (uint64_t)card->chip.vram_mb << 20;

	put_constants(writer, constants, ARRAY_SIZE(constants));
	fk_put(writer, "mem_info_vram_total", "%" PRIu64 "\n", vram);
	fk_put(writer, "mem_info_vis_vram_total", "%" PRIu64 "\n", vram);
	fk_put(writer, "unique_id", "%016" PRIx64 "\n", card->unique_id);
	fk_put(writer, "pp_dpm_sclk", "0: 500Mhz\n1: %uMhz *\n", card->chip.clock_mhz);
	fk_put(writer, "pp_dpm_mclk", "0: %uMhz *\n", card->chip.memory_mhz);
	if (*card->chip.product)
		fk_put(writer, "product_name", "%s\n", card->chip.product);
}

static void write_partition_files(struct fk_writer *writer, const struct fk_card *card,
				  uint32_t index)
{
	static const char *const names[] = { [FK_DPX] = "DPX, ", "TPX, ", "QPX, " };
	char modes[32], *end = stpcpy(modes, "SPX, ");

	for (uint32_t mode = FK_DPX; mode <= FK_QPX; mode++)
		if (fk_partitions_fit(mode, card->xcc_count))
			end = stpcpy(end, names[mode]);
	fk_put(writer, "available_compute_partition", "%sCPX\n", modes);
	fk_put(writer, "current_memory_partition", "NPS1\n");
	put_attribute(writer, index, FK_ATTRIBUTE_PARTITION);
}

static void write_sensors(struct fk_writer *writer, const struct fk_card *card, uint32_t index,
			  const char *folder)
{
	static const struct constant constants[] = {
		{ "name", "amdgpu" },
		{ "temp1_label", "edge" },
		{ "temp1_input", "35000" },
		{ "temp2_label", "junction" },
		{ "temp2_input", "38000" },
		{ "temp3_label", "mem" },
		{ "temp3_input", "33000" },
		{ "in0_label", "vddgfx" },
		{ "in0_input", "800" },
		{ "power1_average", "42000000" },
		{ "power1_cap", "300000000" },
		{ "freq1_label", "sclk" },
		{ "pwm1", "0" },
		{ "pwm1_max", "255" },
	};

	fk_enter(writer, "%s/hwmon/hwmon%u", folder, index);
	put_constants(writer, constants, ARRAY_SIZE(constants));
	fk_put(writer, "freq1_input", "%u000000\n", card->chip.clock_mhz);
}

static void write_versions(struct fk_writer *writer, const struct fk_card *card, const char *folder)
{
	const struct fk_chip *chip = &card->chip;

	fk_enter(writer, "%s/fw_version", folder);
	fk_put(writer, "mec_fw_version", "0x%08x\n", chip->mec_firmware);
	fk_put(writer, "sdma_fw_version", "0x%08x\n", chip->sdma_firmware);
	if (chip->sos_firmware)
		fk_put(writer, "sos_fw_version", "0x%08x\n", chip->sos_firmware);
	for (uint32_t xcc = 0; xcc < card->xcc_count; xcc++) {
		fk_enter(writer, "%s/ip_discovery/die/0/GC/%u", folder, xcc);
		fk_put(writer, "major", "%u\n", chip->gc >> 16);
		fk_put(writer, "minor", "%u\n", chip->gc >> 8 & 0xff);
		fk_put(writer, "revision", "%u\n", chip->gc & 0xff);
	}
}

void fk_write_pci_device(struct fk_writer *writer, uint32_t card_index, const char *folder)
{
	const struct fk_card *card = &writer->machine->cards[card_index];

	fk_enter(writer, "%s", folder);
	write_config(writer, card, card_index);
	write_identity(writer, card);
	write_amdgpu_files(writer, card);
	put_attribute(writer, card_index, FK_ATTRIBUTE_PERF_LEVEL);
	if (card->partition_mode != FK_UNPARTITIONED)
		write_partition_files(writer, card, card_index);
	if (fk_has_ptl(writer->machine, card)) {
		fk_enter(writer, "%s/ptl", folder);
		put_attribute(writer, card_index, FK_ATTRIBUTE_PTL_ENABLE);
		put_attribute(writer, card_index, FK_ATTRIBUTE_PTL_FORMAT);
		fk_put(writer, "ptl_supported_formats", FK_PTL_FORMATS "\n");
	}
	if (card->hive_id) {
		fk_enter(writer, "%s/xgmi_hive_info", folder);
		fk_put(writer, "xgmi_hive_id", "%" PRIu64 "\n", card->hive_id);
	}
	write_sensors(writer, card, card_index, folder);
	write_versions(writer, card, folder);
}
