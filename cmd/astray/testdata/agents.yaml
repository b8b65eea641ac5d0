- task_id: fixed
  system: You sell kettles.
  tools: [{name: stock, description: Counts the kettles., result: 3}]
  turns:
    - {user: Hello., reply: Hello. What do you need?}
    - {user: A kettle., checks: [{rubric: It is polite.}]}
  checks: [{not_called: stock}, {rubric: It never asks twice.}]
- task_id: goal
  goal: Buy a kettle.
  persona: Shy.
  always: [{not_contains: toaster}]
