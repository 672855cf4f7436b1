// SPDX-License-Identifier: MIT
/* Everything but the topology: device nodes, the DRM class, the PCI bus and the module. */
#include "fakekfd/tree/writer.h"

#define FOLDER_SIZE 96

/* One of the two nodes of a DRM device: "card0" with minor 0, or "renderD128". */
static void write_drm_node(struct fk_writer *writer, const char *device, enum fk_file_kind kind,
			   uint32_t minor, bool has_node)
{
	char name[24], number[24];

	snprintf(name, sizeof(name), "%s%u", kind == FK_FILE_CARD ? "card" : "renderD", minor);
	snprintf(number, sizeof(number), "%u:%u", FK_DRM_MAJOR, minor);
	fk_enter(writer, "%s/drm/%s", device, name);
	fk_put(writer, "dev", "%s\n", number);
	fk_put(writer, "uevent", "MAJOR=%u\nMINOR=%u\nDEVNAME=dri/%s\nDEVTYPE=drm_minor\n",
	       FK_DRM_MAJOR, minor, name);
	fk_link(writer, "device", "%s", device);
	fk_link(writer, "subsystem", "sys/class/drm");
	fk_enter(writer, "sys/class/drm");
	fk_link(writer, name, "%s/drm/%s", device, name);
	fk_enter(writer, "sys/dev/char");
	fk_link(writer, number, "%s/drm/%s", device, name);
	if (has_node) {
		fk_enter(writer, "dev/dri");
		fk_put_special(writer, name, kind, minor);
	}
}

static void write_drm_device(struct fk_writer *writer, const struct fk_card *card,
			     const char *device, uint32_t render_minor)
{
	bool has_nodes = card->render_nodes != FK_MISSING;
	uint32_t card_minor = render_minor - FK_FIRST_RENDER_MINOR;

	/* Beyond that the two ranges would meet. */
	if (card_minor < FK_FIRST_RENDER_MINOR)
		write_drm_node(writer, device, FK_FILE_CARD, card_minor, has_nodes);
	write_drm_node(writer, device, FK_FILE_RENDER, render_minor, has_nodes);
}

static bool is_others_minor(const struct fk_machine *machine, uint32_t card, uint32_t minor)
{
	for (uint32_t i = 0; i < machine->gpu_count; i++)
		if (machine->gpus[i].render_minor == minor && machine->gpus[i].card != card)
			return true;
	return false;
}

/* Partitions after the first are platform devices, which exist in every mode. */
static void write_partitions(struct fk_writer *writer, uint32_t index, uint32_t *platform_devices)
{
	const struct fk_machine *machine = writer->machine;
	const struct fk_card *card = &machine->cards[index];
	char device[FOLDER_SIZE];

	for (uint32_t partition = 1; partition < FK_MAX_XCCS; partition++) {
		uint32_t minor = partition < card->gpu_count
					 ? machine->gpus[card->first_gpu + partition].render_minor
					 : card->render_minor + partition;

		if (!minor || is_others_minor(machine, index, minor))
			return;
		snprintf(device, sizeof(device), "sys/devices/platform/amdgpu_xcp_%u",
			 (*platform_devices)++);
		fk_enter(writer, "%s", device);
		fk_put(writer, "modalias", "platform:%s\n", basename(device));
		fk_put(writer, "uevent", "MODALIAS=platform:%s\n", basename(device));
		fk_link(writer, "subsystem", "sys/bus/platform");
		write_drm_device(writer, card, device, minor);
	}
}

static void write_card(struct fk_writer *writer, uint32_t index, uint32_t *platform_devices)
{
	const struct fk_card *card = &writer->machine->cards[index];
	char name[FK_PCI_NAME_SIZE], device[FOLDER_SIZE], alias[FOLDER_SIZE];

	fk_pci_name(card, name);
	snprintf(device, sizeof(device), "sys/devices/pci%04x:%02x/%s", card->pci_domain,
		 card->pci_location >> 8, name);
	fk_write_pci_device(writer, index, device);
	fk_enter(writer, "sys/bus/pci/devices");
	fk_link(writer, name, "%s", device);
	fk_enter(writer, "sys/bus/pci/drivers/amdgpu");
	fk_link(writer, name, "%s", device);
	if (!card->render_minor)
		return;
	write_drm_device(writer, card, device, card->render_minor);
	if (card->partition_mode != FK_UNPARTITIONED)
		write_partitions(writer, index, platform_devices);
	if (card->render_nodes != FK_MISSING) {
		fk_enter(writer, "dev/dri/by-path");
		snprintf(alias, sizeof(alias), "pci-%s-render", name);
		fk_link(writer, alias, "dev/dri/renderD%u", card->render_minor);
	}
}

static void write_module(struct fk_writer *writer)
{
	const struct fk_driver *driver = &writer->machine->driver;

	fk_enter(writer, "proc");
	fk_put(writer, "modules", "amdgpu 19349504 0 - Live 0x0000000000000000%s\n",
	       driver->interface == FK_DKMS ? " (OE)" : "");
	fk_enter(writer, "sys/module/amdgpu/holders");
	fk_enter(writer, "sys/module/amdgpu/parameters");
	fk_put(writer, "sched_policy", "%d\n", driver->hardware_scheduler ? 0 : 2);
	fk_put(writer, "cwsr_enable", "1\n");
	fk_put(writer, "noretry", "-1\n");
	fk_enter(writer, "sys/module/amdgpu/drivers");
	fk_link(writer, "pci:amdgpu", "sys/bus/pci/drivers/amdgpu");
	fk_enter(writer, "sys/module/amdgpu");
	fk_put(writer, "initstate", "live\n");
	fk_put(writer, "refcnt", "0\n");
	fk_put(writer, "coresize", "19349504\n");
	if (*driver->module_version)
		fk_put(writer, "version", "%s\n", driver->module_version);
	fk_enter(writer, "sys/bus/pci/drivers/amdgpu");
	fk_link(writer, "module", "sys/module/amdgpu");
	fk_enter(writer, "sys/class/drm");
	fk_put(writer, "version", "drm 1.1.0 20060810\n");
}

void fk_write_devices(struct fk_writer *writer)
{
	const struct fk_machine *machine = writer->machine;
	uint32_t platform_devices = 0;

	fk_enter(writer, "sys/bus/platform");
	fk_enter(writer, "sys/bus/pci/devices");
	fk_enter(writer, "dev");
	if (machine->driver.interface == FK_WSL)
		fk_put_special(writer, "dxg", FK_FILE_DXG, 0);
	if (!fk_has_kfd(machine)) {
		fk_enter(writer, "proc");
		fk_put_bytes(writer, "modules", "", 0);
		return;
	}
	if (machine->host.kfd_node != FK_MISSING)
		fk_put_special(writer, "kfd", FK_FILE_KFD, 0);
	write_module(writer);
	for (uint32_t i = 0; i < machine->card_count; i++)
		write_card(writer, i, &platform_devices);
}
