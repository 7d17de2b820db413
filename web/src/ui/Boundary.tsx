import { Component, type ReactNode } from "react";
import { asFailure, type Failure } from "../api/failure";
import { Failed } from "./Placeholder";

/** Keeps a fault in drawing one part, or a chunk that did not load, from blanking the page. */
export class Boundary extends Component<{ fallback?: ReactNode; children: ReactNode }, { failure?: Failure }> {
  state: { failure?: Failure } = {};

  static getDerivedStateFromError(error: unknown) {
    return { failure: asFailure(error) };
  }

  render() {
    const { failure } = this.state;
    if (!failure) return this.props.children;
    return (
      this.props.fallback ?? (
        <Failed title="This could not be shown" failure={failure} retry={() => location.reload()} />
      )
    );
  }
}
