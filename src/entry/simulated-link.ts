export type { Link } from "../transport/link.js";
export type { Network, NetworkName } from "../transport/simulated/network.js";
export { SimulatedLink } from "../transport/simulated/simulated-link.js";
