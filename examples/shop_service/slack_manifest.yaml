# Paste this into "Create an app from a manifest", with your own HTTPS address in both places.
display_information:
  name: Shop assistant
  description: Answers questions on sales, and asks a manager before it refunds.
features:
  bot_user:
    display_name: shop-assistant
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:  # It reads only what is addressed to it.
      - app_mentions:read
      - chat:write
      - im:history
settings:
  event_subscriptions:
    request_url: https://shop.example.com/slack/events
    bot_events:
      - app_mention
      - message.im
  interactivity:
    is_enabled: true
    request_url: https://shop.example.com/slack/events
  socket_mode_enabled: false
