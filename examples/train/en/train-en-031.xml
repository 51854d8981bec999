<author lang="en"><documents>
<document><![CDATA[morning old the morning rain hurling #beta a :(]]></document>
<document><![CDATA[rain hurling today work night train good morning 🎈 new &amp;]]></document>
<document><![CDATA[today a rain rain hurling #beta so @demo]]></document>
<document><![CDATA[morning new night again today good #alfa hurling long night 2017]]></document>
<document><![CDATA[a craic work #beta train old !!!]]></document>
<document><![CDATA[today at zag again train yoke home https://example.org/p]]></document>
<document><![CDATA[morning morning craic 🌵 morning friend old night train !!!]]></document>
<document><![CDATA[the 🌵 so a yoke really a a work the https://example.org/p]]></document>
<document><![CDATA[a hurling with long 🎈 with train my 2017]]></document>
<document><![CDATA[old my craic 🎈 work at a new long https://example.org/p]]></document>
</documents></author>
