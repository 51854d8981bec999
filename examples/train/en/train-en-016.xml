<author lang="en"><documents>
<document><![CDATA[craic home 🌵 today rain rain 2017]]></document>
<document><![CDATA[with brekkie at the again #alfa train at morning @demo]]></document>
<document><![CDATA[my so morning loonie friend zag at :(]]></document>
<document><![CDATA[at new at work craic 🌵 train so train !!!]]></document>
<document><![CDATA[new today at home morning today craic zig so really &amp;]]></document>
<document><![CDATA[friend rain train brekkie 🌵 my today work https://example.org/p]]></document>
<document><![CDATA[work home morning yoke zag home https://example.org/p]]></document>
<document><![CDATA[again new so new old #alfa new morning craic long https://example.org/p]]></document>
<document><![CDATA[morning at hurling work a long #alfa with :(]]></document>
<document><![CDATA[long 🎈 hurling old old new rain really today :(]]></document>
</documents></author>
