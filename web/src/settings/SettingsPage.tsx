export function SettingsPage() {
  return <p className="placeholder">Settings</p>;
}
