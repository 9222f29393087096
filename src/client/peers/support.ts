import { followPeers } from "../../netcode/peers/peer-follower.js";
import type { ModeSupport } from "../view/presentation.js";
import { PeerPresenter } from "./presenter.js";

/** What a client needs for `lockstep` and `rollback`. `connect` loads it only for a game in one of those. */
export const PEER_SUPPORT: ModeSupport = { follow: followPeers, present: (setup) => new PeerPresenter(setup) };
