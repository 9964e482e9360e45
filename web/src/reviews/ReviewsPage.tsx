import { NotFound } from "@/shell/Faults";

export default NotFound;
