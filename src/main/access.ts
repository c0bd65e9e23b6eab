// `dowse token`, `dowse access` and `dowse cluster`, in a bundle of their own so that no other command parses them.

import { accessCommand } from "../front/admin/access.ts";
import { clusterCommand } from "../front/admin/cluster.ts";
import { tokenCommand } from "../front/admin/token.ts";

export { accessCommand, clusterCommand, tokenCommand };
