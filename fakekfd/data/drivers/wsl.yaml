# SPDX-License-Identifier: MIT
version: 1
description: WSL 2, with /dev/dxg and no KFD
interface: wsl
