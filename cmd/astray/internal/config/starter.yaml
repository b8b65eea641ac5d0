## Settings for astray. To use a line, remove its "# ".

## Any flag can be set here by its name. A flag on the command line wins.
# model: [openai/gpt-6-luna]
# data: standard
# runs: 10
# concurrency: 8
# budget: 5                  # dollars
# store: astray.db

## A flag under a command's name is for that command alone.
# report:
#   format: markdown

## Models with settings of their own: astray run --model careful
# models:
#   careful:
#     model: openai/gpt-6-luna
#     reasoning_effort: high
#     api: responses             # OpenAI's Responses API, which carries reasoning between turns
#   ours:
#     model: openai/llama-70b@https://llm.example.com/v1
#     api_key_env: OUR_API_KEY   # the variable that holds the key
#     extra: {top_p: 0.9}        # added to every request

## Your own applications: astray run --model app/support
# apps:
#   support:                     # gets the whole history each time
#     url: http://127.0.0.1:8080/chat
#     headers:
#       Authorization: Bearer ${SUPPORT_TOKEN}
#     body:
#       messages: "{{messages}}"
#     reply: answer.text         # where the reply is in the response
#   concierge:                   # keeps the history itself
#     url: http://127.0.0.1:8080/sessions/{{conversation}}
#     stateful: true
#     body:
#       message: "{{message}}"
#     reply: reply
#   script:                      # reads a line {"messages": [...]}, writes a line {"reply": "..."}
#     command: [python3, bot.py]

## Dollars a million tokens, for models that astray has no price for, or the wrong one.
# prices:
#   ours: {input: 0.60, cached_input: 0.15, output: 2.40}
