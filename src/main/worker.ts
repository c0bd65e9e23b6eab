import { serve } from "../pool/serve.ts";

export default serve([]);
